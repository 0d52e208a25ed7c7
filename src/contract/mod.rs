//! What a model may say back: the tools, the prompt, and the validation of its output.

mod choice;
mod prompt;
mod tools;
mod validate;

pub use choice::{Choice, Comparison, Filter, Query, Ranking};
pub use prompt::{Exchange, PROMPT_VERSION, evidence, found, system_prompt};
pub use tools::{Tool, tools};
pub use validate::{Call, Rejection, validate};

pub use crate::protocol::{Outcome, Via};
