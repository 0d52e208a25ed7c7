//! The wire's types: the JSON text frames of `/v1/talk`.

mod action;
mod client;
mod outcome;
mod screen;
mod server;
mod stages;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use action::{ActionStatus, EscalationReason, Preview, PreviewItem, ProposalId};
pub use client::ClientMessage;
pub use outcome::{Outcome, Via};
pub use screen::{Card, Chip, Row};
pub use server::{CancelReason, ErrorCode, Origin, ServerMessage};
pub use stages::Stages;

/// The protocol's version, which `ready` names.
pub const VERSION: u32 = 1;

/// The name that one of the protocol's plain enums has on the wire.
pub fn name_of(value: &impl Serialize) -> String {
    serde_json::to_value(value)
        .ok()
        .and_then(|name| name.as_str().map(str::to_owned))
        .unwrap_or_default()
}

macro_rules! counter {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        pub struct $name(pub u64);

        impl $name {
            /// The one after this.
            pub fn next(self) -> Self {
                Self(self.0 + 1)
            }
        }
    };
}

counter!(
    /// One thing that the user said or tapped, counted from 1 on each connection.
    TurnId
);
counter!(
    /// One response, counted from 1 on each connection.
    ResponseId
);
