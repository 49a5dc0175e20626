//! The shell's own commands, and programs that show its state.

use crate::access::Direction;
use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{Program, program};

pub(super) const ROWS: &[Program] = &[
    program("echo printf", Text).syntax(Syntax::Ordered),
    program("true false : pwd type jobs wait dirs popd exit return break continue shift", Text),
    program("umask ulimit shopt set unset read getopts let alias unalias hash trap eval", Text),
    program("export declare typeset local readonly", Text),
    program("printenv", Text),
    program("history", Text).options("a|w=write r|n=read d= c p s"),
    program("cd pushd", Read),
    program("source .", Unknown).leading(&[Read]).syntax(Syntax::Ordered).interpreter(),
    program("test [", Maybe(Direction::Read)),
    program("mapfile readarray", Text).options("C=script c= d= n= O= s= u="),
    program("compgen complete", Text).options("C=script W= A= G= F= X= P= S= o="),
];
