//! Whole-daemon tests, over real sockets and with the real models. One module a scenario.

mod access;
mod bad_input;
mod commands;
mod contract;
mod conversation;
mod delivery;
mod drafts;
mod hearing;
mod limits;
mod orders;
mod pages;
mod realtime;
mod reload;
mod replicas;
mod speaker;
mod support;
mod tool_loop;
mod wyoming;
