//! Versioned records of what the daemon did, as rotating JSON Lines.
//!
//! A record is an envelope `{kind, schema_version, summary, prose?}`. A summary holds only typed
//! fields and IDs. The user's words go in `prose`, and only when the owner opts in.

mod report;
mod summary;
#[cfg(test)]
mod tests;
mod writer;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

pub use crate::protocol::Stages;
pub use report::Report;
pub use summary::{
    Action, Cancel, FailureKind, Invalid, Judgment, LineHeard, Reason, Tokens, Turn, Versions,
};
pub use writer::{RecordConfig, Recorder, Series};

/// The version of every kind's summary. A reader keeps an arm for each one that was ever written.
pub const SCHEMA_VERSION: u32 = 1;

/// One line of a record file.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Envelope<'a, S> {
    kind: &'a str,
    schema_version: u32,
    summary: S,
    #[serde(skip_serializing_if = "Option::is_none")]
    prose: Option<String>,
}

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// What a record says.
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Summary {
            $($(#[$doc])* $variant($variant),)*
        }

        impl Summary {
            /// The envelope's `kind`.
            pub fn kind(&self) -> &'static str {
                match self {
                    $(Self::$variant(_) => $name,)*
                }
            }

            /// Each kind, with the JSON Schema of its summary.
            pub fn registry() -> Vec<(&'static str, schemars::Schema)> {
                vec![$(($name, schemars::schema_for!($variant)),)*]
            }

            fn is_valid(&self) -> bool {
                match self {
                    $(Self::$variant(summary) => summary.is_valid(),)*
                }
            }

            fn read_as(kind: &str, line: &str) -> Result<Record, Unread> {
                match kind {
                    $($name => {
                        let envelope: Envelope<'_, $variant> = serde_json::from_str(line).map_err(|_| Unread::Damaged)?;
                        let is_expected = (envelope.kind, envelope.schema_version) == (kind, SCHEMA_VERSION);
                        let record = Record { summary: Self::$variant(envelope.summary), prose: envelope.prose };
                        if is_expected && record.summary.is_valid() { Ok(record) } else { Err(Unread::Damaged) }
                    })*
                    _ => Err(Unread::Newer),
                }
            }
        }
    };
}

kinds! {
    /// A turn.
    Turn = "turn",
    /// A response that the guard cancelled.
    Cancel = "cancel",
    /// A case that `eval` judged.
    Judgment = "judgment",
    /// The stand-in for a summary that failed validation.
    Invalid = "invalid",
    /// How a proposal ended.
    Action = "action",
}

/// A summary, and the user's words if they are kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The typed fields.
    pub summary: Summary,
    /// The user's words.
    pub prose: Option<String>,
}

/// Why a line was not read.
#[derive(Debug, PartialEq, Eq)]
pub enum Unread {
    /// It is not a whole, valid record.
    Damaged,
    /// A later Verbatim wrote it.
    Newer,
}

impl Record {
    /// Reads one line.
    pub fn read(line: &str) -> Result<Self, Unread> {
        // Nearly every record is a turn, so trying that first saves reading most lines twice.
        Summary::read_as("turn", line).or_else(|_| {
            let head: Envelope<'_, IgnoredAny> =
                serde_json::from_str(line).map_err(|_| Unread::Damaged)?;
            match head.schema_version {
                SCHEMA_VERSION => Summary::read_as(head.kind, line),
                0 => Err(Unread::Damaged),
                _ => Err(Unread::Newer),
            }
        })
    }

    /// The record as a line. One that fails validation gives a stand-in with nothing of it but its kind.
    pub fn into_line(mut self) -> String {
        if !self.summary.is_valid() {
            let invalid = Invalid { at_ms: now_ms(), of: self.summary.kind().to_owned() };
            self = Self { summary: Summary::Invalid(invalid), prose: None };
        }
        let envelope = Envelope {
            kind: self.summary.kind(),
            schema_version: SCHEMA_VERSION,
            summary: &self.summary,
            prose: self.prose,
        };
        serde_json::to_string(&envelope).expect("a summary is plain data") + "\n"
    }
}

/// The time as records give it: milliseconds since 1970.
pub fn now_ms() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}
