//! `sayso run`, against the real kernel.

mod callers;
mod crowd;
mod decisions;
mod files;
mod generative;
mod git;
mod machine;
mod network;
mod overlap;
mod processes;
mod protected;
mod server;
mod tools;
mod work;
