//! `sayso run`, against the real kernel.

mod callers;
mod decisions;
mod files;
mod generative;
mod machine;
mod network;
mod processes;
mod server;
mod work;
