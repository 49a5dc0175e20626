//! `sayso run`, against the real kernel.

mod files;
mod generative;
mod machine;
mod network;
mod processes;
mod server;
mod work;
