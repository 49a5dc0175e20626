//! Rust's toolchain.

use crate::programs::Role::Unknown;
use crate::programs::program::{Program, Quirk, program};

pub(super) const ROWS: &[Program] = &[
    program("cargo", Unknown)
        .options(
            "+ C=folder manifest-path=read target-dir=fill config=config Z= p|package= bin= example= test= \
             bench= F|features= target= profile= j|jobs= exclude= message-format= color=!harmless \
             q|quiet!harmless v|verbose!harmless locked!harmless offline!harmless frozen!harmless r|release \
             workspace all all-targets all-features no-default-features lib bins tests doc no-run no-deps \
             check V|version",
        )
        .depth(1)
        .shares_options()
        .whole_names()
        .effects(
            "also first:+*/* -> unsure;
            also -Z|--open|--index|--registry -> unsure;
            also clippy ... -C*|-Z*|--codegen*|@* -> unsure;
            -V $ -> inspect;
            --target-dir clean -> discard;
            build|b|check|c|test|t|bench|clippy|fmt|doc|d|fix|clean|package -> build;
            nextest run|r|list -> build;
            audit|deny|machete|udeps|expand|semver-checks $ -> build;
            deny check -> build;
            insta test -> build;
            llvm-cov $ -> build;
            -x|--execute release -> execute publish;
            tree|metadata|version|locate-project|pkgid|verify-project|read-manifest -> inspect;
            search|info|outdated -> query;
            --list install $ -> inspect;
            add|remove|rm|update|install|uninstall|binstall|fetch|vendor|generate-lockfile -> install;
            --dry-run only:--dry-run|-p|--workspace|--allow-dirty|--locked publish -> build;
            publish|yank|owner -> publish;
            sqlx database|db drop|reset -> execute destroy;
            rustc|rustdoc|miri -> execute",
        ),
    program("cargo/run cargo/r", Unknown).interpreter().effects("execute"),
    program("cargo/clean", Unknown).quirk(Quirk::EmptiesItsFolder),
    program("cargo/publish cargo/yank", Unknown).destructive(),
    program("rustup", Unknown).depth(1).shares_options().effects(
        "show|which -> inspect;
        toolchain|target|component|override list -> inspect;
        default $ -> inspect;
        check -> query;
        self|default|override|set -> system;
        toolchain|target|component|install|uninstall|update -> install",
    ),
    program("rustfmt", Unknown).effects("build"),
];
