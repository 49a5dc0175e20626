//! Random `sed` scripts, in which a harmful command may or may not be part of the one before it.

use fastrand::Rng;

const HARMFUL: [&str; 8] =
    ["w out", "W\tout", "e stub", "e\tstub", "r .env", "R .env", "s/.*/stub/e", "s/t/u/w out"];
const ADDRESSES: [&str; 10] = ["", "", "", "", "1", "$ ", "/t/I", "\\,t,", "/[/]/!", "0~1"];
const SEPARATORS: [&str; 10] = ["\n", "\n", "\n", ";", ";", ";", " ", "\t", "\\\n", "\\\\\n"];
const COMMANDS: [&str; 20] = [
    ":x", ": x", ":x#", "b", "t", "v", "#", "p", "l 5", "y/[/]/", "{p}", "{:y}", "a", "a\\", "a x", "i\\\nx",
    "c\\\\", "r b", "=", "z",
];
/// They stand inside a regular expression, a replacement, or text that is ignored.
const FRAGMENTS: [&str; 22] = [
    "t",
    "t",
    "\\/",
    "\\\\",
    "[/]",
    "[]/]",
    "[^]/]",
    "[\\]",
    "[[:alpha:]/]",
    "[[.].]/]",
    "[[...]]",
    "[[=/=]]",
    "\\[",
    "]",
    ";",
    "#",
    "}",
    "/",
    "[",
    ".]",
    "\\n",
    " ",
];
const FLAGS: [&str; 8] = ["", "", "g", " p", "\ti", "I", "2", "m"];

pub(super) fn script(random: &mut Rng) -> String {
    let mut script = String::new();
    for _ in 0..random.usize(1..4) {
        script += pick(random, &ADDRESSES);
        script += &match random.usize(..8) {
            0..3 => pick(random, &HARMFUL).to_owned(),
            3 | 4 => format!("s/{}/{}/{}", fragments(random), fragments(random), pick(random, &FLAGS)),
            5 => format!("{}{}", pick(random, &COMMANDS), fragments(random)),
            _ => pick(random, &COMMANDS).to_owned(),
        };
        script += pick(random, &SEPARATORS);
    }
    script.trim_end_matches(';').to_owned()
}

fn fragments(random: &mut Rng) -> String {
    (0..random.usize(1..3)).map(|_| pick(random, &FRAGMENTS)).collect()
}

fn pick(random: &mut Rng, pieces: &[&'static str]) -> &'static str {
    pieces[random.usize(..pieces.len())]
}
