//! Interpreters, build tools and package managers.

use crate::access::Direction;
use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{Program, program};

const fn interpreter(names: &'static str, options: &'static str) -> Program {
    program(names, Unknown).options(options).interpreter()
}

pub(super) const ROWS: &[Program] = &[
    interpreter("python pypy", "c= m= W= X= u B E I O s S q v"),
    interpreter(
        "node nodejs tsx ts-node",
        "e|eval= p|print= r|require=maybe import=maybe env-file=read input-type= test watch inspect=? \
             no-warnings",
    )
    .whole_names(),
    interpreter("perl", "e|E= i=?!edits I=? M=? m=? F=? n p l=? a w 0=? c"),
    interpreter("ruby", "e= i=?!edits I= r= n p l a w"),
    interpreter("php", "r= d="),
    interpreter("lua luajit Rscript R julia osascript swift elixir expect", "e="),
    interpreter(
        "pwsh powershell cmd java tclsh sqlite3 gdb lldb vi vim nvim ex ed emacs nano tmux screen at \
             batch",
        "",
    ),
    interpreter("deno bun", "e|eval= env-file=read").depth(1).shares_options(),
    interpreter("claude codex gemini pi opencode aider", "p|print|prompt="),
    program("cargo", Unknown)
        .options(
            "+ C=folder manifest-path=read target-dir=fill config=config Z= p|package= bin= example= test= \
             bench= F|features= target= profile= j|jobs= exclude= message-format= color=!harmless \
             q|quiet!harmless v|verbose!harmless locked!harmless offline!harmless frozen!harmless r|release \
             workspace all all-targets all-features no-default-features lib bins tests doc no-run no-deps \
             check",
        )
        .depth(1)
        .shares_options()
        .whole_names(),
    program("go", Unknown)
        .options(
            "C=folder!harmless o=write coverprofile=write exec=script toolexec=script vettool=script run= \
             bench= skip= tags= ldflags= gcflags= count= timeout= p= f= v x a n race short cover json \
             failfast benchmem",
        )
        .syntax(Syntax::SingleDash)
        .depth(1)
        .shares_options(),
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
    program("gofmt goimports", Search).options("w!edits r=").syntax(Syntax::SingleDash),
    program("go/run go/generate", Unknown).syntax(Syntax::SingleDash).interpreter(),
    program("cargo/run", Unknown).interpreter(),
    program("npm pnpm yarn", Unknown)
        .options(
            "C|prefix|dir|cwd=folder!harmless w|workspace=!harmless F|filter=!harmless s|silent!harmless \
             registry= tag= userconfig=read loglevel= script-shell=script g|global f|force D|save-dev \
             r|recursive y|yes if-present workspaces frozen-lockfile ignore-scripts",
        )
        .depth(1)
        .shares_options(),
    program("npm/run npm/run-script pnpm/run yarn/run bun/run deno/task mise/run", Unknown).depth(2),
    program("npm/publish npm/unpublish pnpm/publish yarn/publish cargo/publish cargo/yank", Unknown)
        .destructive(),
    program(
        "pip pip3 pipx uv poetry pipenv pdm conda gem bundle composer brew apt apt-get dnf yum rustup \
             dotnet mise",
        Unknown,
    )
    .options("requirement=read directory=folder U|upgrade")
    .depth(1)
    .shares_options(),
    program(
        "asdf aws-vault direnv doppler dotenvx fnm infisical op pyenv rbenv volta chamber devbox hatch \
             lerna mamba micromamba nix nvm perf pixi railway rye teller tokf",
        Unknown,
    )
    .depth(1),
    program("uv/pip uv/tool", Unknown).depth(2),
    program("make gmake just task", Maybe(Direction::Both))
        .options(
            "C|directory=folder!harmless f|file|makefile=read I|include-dir=search j|jobs=? \
             s|silent!harmless k|keep-going n|dry-run B|always-make",
        )
        .depth(1)
        .shares_options(),
    program("mvn gradle gradlew mvnw bazel golangci-lint ruff", Unknown).depth(1),
    program("pytest", Unknown).options("k= m= n= p= W= tb= x v q s l lf ff"),
    program("jest vitest mocha", Unknown).options("t|testNamePattern= g|grep="),
    program("gcc g++ cc c++ clang clang++ rustc", Search)
        .options(
            "o=write I=search L=search D= l= x= W=? f=? O=? g=? m=? c S E std=? pedantic shared static \
             pthread",
        )
        .mutates(),
    program("sayso", Text)
        .options("config=read cwd= agent= session= preset= tool= input= for=")
        .depth(1)
        .shares_options()
        .destructive(),
];
