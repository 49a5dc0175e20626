//! Real agents, driven by a scripted model. These tests are opt-in:
//!
//! ```text
//! .ci/install-hosts DIR
//! SAYSO_HOSTS=DIR cargo test --test e2e -- --ignored
//! ```

mod harness;
mod model;
mod pi;
mod terminal;
mod wire;
