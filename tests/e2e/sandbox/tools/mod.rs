//! Tools work inside the sandbox as they do outside.

mod agent;
mod copies;
mod extras;
mod loopback;
mod registries;
mod tasks;
