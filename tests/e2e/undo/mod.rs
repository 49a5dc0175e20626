//! What a call changes can be listed and put back, and putting it back destroys nothing.

mod command_line;
mod coverage;
mod faults;
mod git;
mod halves;
mod messes;
mod notices;
#[cfg(target_os = "linux")]
mod preserved;
mod project;
mod sessions;
