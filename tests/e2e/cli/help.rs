//! `--help` and the man pages, which both come from the command line's definitions.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use crate::support::scratch::{Scratch, finish};

#[test]
fn help_puts_every_command_that_has_a_man_page_in_one_group() {
    let scratch = Scratch::new();
    let folder = scratch.place("man/man1");
    assert_eq!(finish(&mut scratch.sayso(&["man", folder.to_str().unwrap()]), "").code, 0);
    let pages =
        std::fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let commands: BTreeSet<String> = pages
        .filter_map(|name| Some(name.strip_prefix("sayso-")?.split(['-', '.']).next()?.to_owned()))
        .collect();

    let help = finish(&mut scratch.sayso(&["--help"]), "").stdout;
    let rows = help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut listed: Vec<&str> = rows.filter(|word| word.starts_with(char::is_alphabetic)).collect();
    listed.sort_unstable();

    assert_eq!(listed, Vec::from_iter(&commands));
    assert!(help.find("Set up:\n  init") < help.find("Answer agents:\n  inbox") && help.contains("Set up:"));
    assert!(std::fs::read_to_string(folder.join("sayso-check.1")).unwrap().contains(r"\-\-batch"));
}

#[test]
fn init_writes_no_hook_to_a_binary_that_will_not_last() {
    let scratch = Scratch::new();
    let cached = scratch.place("home/.npm/_npx/1/node_modules/@sayso/linux-x64/bin/sayso");
    // A process of its own makes the copy, so that no thread here holds it open for writing.
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_sayso")).arg(&cached).status().unwrap().success());
    let mut init = Command::new(&cached);
    init.env_clear()
        .env("HOME", scratch.place("home"))
        .current_dir(scratch.project())
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .args(["init", "claude"]);

    let result = finish(&mut init, "");
    assert!(result.code == 2 && result.stderr.contains("npm install --global"), "{}", result.stderr);
    assert!(!scratch.place("home/.claude/settings.json").exists());
}
