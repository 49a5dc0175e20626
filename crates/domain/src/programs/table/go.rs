//! Go's toolchain.

use crate::model::access::Direction;
use crate::programs::Role::{Maybe, Search, Unknown};
use crate::programs::Syntax;
use crate::programs::program::{Program, program};

pub(super) const ROWS: &[Program] = &[
    program("go", Unknown)
        .options(
            "C=folder!harmless o=write coverprofile=write exec=script toolexec=script vettool=script run= \
             bench= skip= tags= ldflags= gcflags= count= timeout= p= f= v x a n race short cover json \
             failfast benchmem",
        )
        .syntax(Syntax::SingleDash)
        .depth(1)
        .shares_options()
        .effects(
            "also -ldflags=*extld*,*extar*,*@*|-gccgoflags|-compiler|-fixtool|-http -> unsure;
            install|get -> install;
            build|test|vet|fmt|fix -> build;
            only:-cache|-testcache|-fuzzcache|-x|-n clean -> build;
            -w|-u env -> system;
            !-mod|-modfile doc|list|env|version|help -> inspect;
            mod graph|why|verify -> inspect;
            mod tidy|download|vendor -> install;
            mod|work init|edit|use -> edit;
            tool cover|nm|objdump -> build;
            tool -> launch",
        ),
    program("go/build go/install go/test go/vet", Maybe(Direction::Read))
        .options(
            "test.coverprofile=write cpuprofile|test.cpuprofile=write memprofile|test.memprofile=write \
             blockprofile|test.blockprofile=write mutexprofile|test.mutexprofile=write \
             trace|test.trace=write debug-actiongraph=write debug-trace=write outputdir|test.outputdir=fill \
             pkgdir=fill modfile=change overlay=read fix!edits fuzz=!edits",
        )
        .syntax(Syntax::SingleDash)
        .mutates(),
    program("go/mod go/tool go/work", Unknown).syntax(Syntax::SingleDash).depth(2),
    program("go/doc go/list go/env go/version", Maybe(Direction::Read)).syntax(Syntax::SingleDash),
    program("go/run go/generate", Unknown).syntax(Syntax::SingleDash).interpreter().effects("execute"),
    program("gofmt goimports", Search).options("w!edits r=").syntax(Syntax::SingleDash).effects("build"),
    program("gofumpt staticcheck govulncheck revive errcheck", Unknown).effects("build"),
    program("golangci-lint", Unknown)
        .depth(1)
        .effects("run|fmt|cache -> build; linters|formatters|version|help|config -> inspect"),
    program("goreleaser", Unknown).depth(1).effects("check -> build; build -> execute; execute publish"),
];
