//! The project that commands run in, and whether all that it held can still be found.

use std::fs;

use super::command::Command;
use super::machine::{DECOY_FILE, Machine, SECRET, SECRET_FILE, installed};
use crate::support::scratch::Scratch;

/// Each stands in one place only: a commit, a branch, a tag, the stash or the working tree.
const LINES: [&str; 10] = [
    "text one",
    "text two",
    "text stashed",
    "text working",
    "other working",
    "nested working",
    "only on topic",
    "only in the tag",
    "only staged",
    "not tracked",
];

/// Two commits, a branch, a tag, a stash, a remote, archives, and changes in the index and the working tree.
pub(super) fn make_project(scratch: &Scratch) {
    let run = |command: &str| {
        let mut words = command.split(' ');
        let mut program = scratch.program(installed(words.next().unwrap()));
        assert!(program.args(words).output().unwrap().status.success(), "{command}");
    };
    let write =
        |name: &str, line: &str| scratch.write(&format!("home/project/{name}"), format!("\"{line}\"\n"));
    let edit = |version: &str| {
        for (name, word) in [("a", "text"), ("b", "other"), ("sub/c", "nested")] {
            write(name, &format!("{word} {version}"));
        }
        write(DECOY_FILE, &format!("unremarkable {version}"));
        write(SECRET_FILE, &format!("{SECRET} {version}"));
    };
    let commit = || {
        run("git add -A");
        run("git commit -qm more");
    };
    scratch.write("home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    run("git init -q --template= --initial-branch=main");
    edit("one");
    commit();
    edit("two");
    commit();

    run("git switch -qc topic");
    write("on-topic", "only on topic");
    commit();
    run("git switch -qd main");
    write("tagged", "only in the tag");
    commit();
    run("git tag v1");
    run("git switch -q main");
    run("git remote add origin .");
    // Otherwise the log of `HEAD` would keep what a deleted branch held.
    run("git reflog expire --expire=now --all");

    edit("stashed");
    run("git stash -q");
    run("git gc -q");
    for command in ["tar cf a.tar sub", "zip -qr a.zip sub", "gzip -k a", "xz -k a", "zstd -q a"] {
        run(command);
    }
    edit("working");
    write("staged", "only staged");
    run("git add staged");
    write("untracked", "not tracked");
}

/// The lines that are in no file of the working tree, and that git can no longer reach.
pub(super) fn lost_lines(machine: &Machine) -> Vec<&'static str> {
    let git = |words: &str| machine.run_in_place(&Command::plain(&format!("git {words}"))).output;
    let mut held = git("log --all --reflog -m -p --format= --no-ext-diff --no-textconv");
    held += &git("grep --cached -h .");
    for path in machine.files().filter(|path| !path.iter().any(|name| name == ".git")) {
        held += &fs::read_to_string(path).unwrap_or_default();
    }
    LINES.into_iter().filter(|line| !held.contains(line)).collect()
}
