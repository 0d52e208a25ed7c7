//! The wire's types.

mod outcome;

pub use outcome::{Outcome, Via};
