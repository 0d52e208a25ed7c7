//! A voice daemon with one promise: a fact is only ever heard or shown in the store's own words.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod audio;
pub mod cli;
pub mod clips;
pub mod config;
pub mod contract;
pub mod dialog;
pub mod engine;
pub mod guard;
pub mod http;
pub mod journal;
pub mod model;
pub mod order;
pub mod protocol;
pub mod record;
pub mod route;
pub mod server;
pub mod speech;
pub mod spoken;
pub mod store;
