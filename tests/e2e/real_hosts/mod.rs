//! Real agents, driven by a scripted model. These tests are opt-in:
//!
//! ```text
//! .ci/install-hosts DIR
//! SAYSO_HOSTS=DIR cargo test --test e2e -- --ignored
//! ```

mod claude;
mod codex;
#[cfg(feature = "sandbox")]
mod confined;
mod copilot;
mod endings;
mod gemini;
mod harness;
mod host_sandbox;
mod managed;
mod model;
mod opencode;
mod pi;
mod qwen;
mod scenario;
mod standard;
mod subfolder;
mod terminal;
mod tool_lists;
mod undo;
mod wire;
