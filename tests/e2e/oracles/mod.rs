//! Real shells, real programs and the kernel judge what sayso decides.

mod links;
#[cfg(target_os = "linux")]
mod programs;
mod shells;
