//! Programs that run whatever code they are given, and managers of toolchains and secrets.

use crate::programs::Role::{Text, Unknown};
use crate::programs::program::{Outside, Program, program};

const fn interpreter(names: &'static str, options: &'static str) -> Program {
    program(names, Unknown).options(options).interpreter().effects("execute")
}

pub(super) const ROWS: &[Program] = &[
    interpreter("perl", "e|E= i=?!edits I=? M=? m=? F=? n p l=? a w 0=? c"),
    interpreter("ruby", "e= i=?!edits I= r= n p l a w").effects(
        "*rails|*rake db:drop*|db:reset* -> execute destroy; -v only:-v $ -> inspect;
        first:-c only:-c -> build; execute",
    ),
    interpreter("lua luajit Rscript R julia osascript elixir expect", "e="),
    interpreter("swift", "e=").effects("only:-c|--filter|--parallel first:build|test -> build; execute"),
    interpreter("java", "").effects("first:-version $ -> inspect; execute"),
    interpreter("pwsh powershell cmd tclsh vi vim nvim ex ed emacs nano at batch", ""),
    interpreter("claude codex gemini copilot qwen pi opencode aider", "p|print|prompt="),
    program("code open xdg-open", Unknown).outside(Outside::Always).interpreter(),
    program("asdf fnm pyenv rbenv volta nvm devbox nix", Unknown)
        .depth(1)
        .effects("only: list|ls|current|versions|which|where -> inspect; install|uninstall|add -> install"),
    program("aws-vault direnv doppler dotenvx infisical op chamber railway teller vault sops", Unknown)
        .depth(1)
        .effects(
            "-d|--decrypt -> reveal;
            read|get|export|env|show|inject|decrypt|secrets|variables -> reveal unsure;
            item|document|kv get -> reveal",
        ),
    program("lerna", Unknown)
        .depth(1)
        .effects("publish|version -> publish; list|ls|changed -> inspect; run -> task"),
    program("perf tokf", Unknown).depth(1),
    program("sayso", Text)
        .outside(Outside::Always)
        .options("config=read cwd= agent= session= preset= tool= input= for=")
        .depth(1)
        .shares_options()
        .destructive()
        .effects("only: explain|check -> inspect"),
];
