//! What a model may say back: the tools, the prompt, and the validation of its output.

mod choice;

pub use crate::protocol::{Outcome, Via};
pub use choice::{Choice, Comparison, Filter, Query, Ranking};
