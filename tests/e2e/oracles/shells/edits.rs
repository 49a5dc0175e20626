//! Small random damage, which finds the places where two parsers disagree.

use fastrand::Rng;

use super::machine::Shell;

const INSERTS: &[&str] = &[
    "'",
    "\"",
    "\\",
    "`",
    "$",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    ";",
    "&",
    "|",
    "<",
    ">",
    "#",
    "!",
    "=",
    "-",
    ",",
    " ",
    "\t",
    "\n",
    "\r",
    "\\\n",
    "$(",
    "${",
    "$((",
    "))",
    "$'",
    "<<",
    ";;",
    "''",
    "$u",
    "é",
    " bad ",
    ";bad;",
    "\nbad\n",
    "$(bad)",
    "`bad`",
    " push ",
    " >locked ",
];

const ZSH_INSERTS: &[&str] = &[
    ">!",
    "&!",
    "$=",
    "$^",
    "$#",
    ":r",
    ":t",
    "[1]",
    "<->",
    "(.)",
    "*",
    "^",
    " - ",
    "{ ",
    " }",
    " repeat 1 ",
    "10",
];

/// With none of these, a script has no way to name a file outside its folder or to leave its process group.
const WAYS_OUT: &str =
    "/ .. ~ PATH path PWD commands BASH SHELL _ x2e x2f 56 57 :h :a :A :P HOME[ setsid timeout";

pub(super) fn is_confined(script: &str) -> bool {
    let joined = script.replace("\\\n", "");
    !WAYS_OUT.split(' ').any(|way| joined.contains(way))
}

pub(super) fn edit(script: &str, shell: Shell, random: &mut Rng) -> String {
    let mut chars: Vec<char> = script.chars().collect();
    for _ in 0..random.usize(1..=3) {
        let at = random.usize(..=chars.len());
        let removed = [0, 0, 1, 1, 2, 4][random.usize(..6)].min(chars.len() - at);
        let inserts = if shell == Shell::Zsh && random.u8(..4) == 0 { ZSH_INSERTS } else { INSERTS };
        let inserted = if removed > 0 && random.bool() { "" } else { inserts[random.usize(..inserts.len())] };
        chars.splice(at..at + removed, inserted.chars());
    }
    chars.into_iter().collect()
}
