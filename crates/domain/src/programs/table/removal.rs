//! Programs that remove files.

use crate::programs::Role::Remove;
use crate::programs::program::{Program, program};

pub(super) const ROWS: &[Program] = &[
    program("rm grm unlink trash", Remove)
        .options("r|R|recursive f|force d|dir v|verbose i I interactive=? no-preserve-root")
        .destructive()
        .effects("removal"),
    program("rimraf del-cli premove trash-cli", Remove)
        .options("g|glob v|verbose")
        .destructive()
        .effects("tree-removal"),
    program("rmdir", Remove)
        .options("p|parents v|verbose ignore-fail-on-non-empty")
        .destructive()
        .effects("edit"),
];
