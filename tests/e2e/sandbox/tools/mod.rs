//! Tools work inside the sandbox as they do outside.

mod agent;
mod copies;
mod extras;
mod loopback;
mod more_tasks;
mod registries;
mod tasks;
