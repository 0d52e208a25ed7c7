//! Where a turn's time went.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Milliseconds spent in each stage of a turn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stages {
    /// From the final transcript to the choice of the first line.
    pub route: f32,
    /// Waiting for a live model, which may go on after that.
    pub model: f32,
    /// From that choice to the line being sent with its audio.
    pub voice: f32,
}
