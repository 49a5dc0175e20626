//! The code has the shape that the architecture page gives it.

mod crates;
mod imports;
mod modules;
