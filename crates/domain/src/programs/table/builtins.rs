//! The shell's own commands, and programs that show its state.

use crate::model::access::Direction;
use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{FileUse, Program, program};

pub(super) const ROWS: &[Program] = &[
    program("echo printf", Text).syntax(Syntax::Ordered).effects("inspect"),
    program("true false : pwd type wait dirs popd exit return break continue shift", Text).effects("inspect"),
    program("jobs", Text).effects("!-x -> inspect"),
    program("umask ulimit shopt unset read getopts let", Text).effects("inspect"),
    program("set", Text).effects("only: !any:-- $ -> reveal; inspect"),
    program("alias unalias hash trap eval", Text),
    program("export declare typeset local readonly", Text)
        .effects("-f|-F $ -> inspect; $ -> reveal; -p ... @secret -> reveal; -m -> reveal; inspect"),
    program("printenv", Text).effects("$ -> reveal; ... @secret -> reveal; inspect"),
    program("history", Text).options("a|w=write r|n=read d= c p s").effects("reveal unsure"),
    program("cd pushd", Read).effects("inspect"),
    program("source .", Unknown).leading(&[Read]).syntax(Syntax::Ordered).interpreter().effects(
        "/*|*..* -> execute;
        .venv/bin/activate|venv/bin/activate|*/.venv/bin/activate|*/venv/bin/activate $ -> build;
        execute",
    ),
    program("test [", Maybe(Direction::Read)).file_use(FileUse::Tested).effects("inspect"),
    program("mapfile readarray", Text).options("C=script c= d= n= O= s= u=").effects("inspect"),
    program("compgen complete", Text).options("C=script W= A= G= F= X= P= S= o="),
];
