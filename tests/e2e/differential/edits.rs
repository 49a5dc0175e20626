//! Small random damage, which finds the places where two parsers disagree.

use fastrand::Rng;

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

/// With none of these, a script has no way to name a file outside its folder or to leave its process group.
const WAYS_OUT: [&str; 13] =
    ["/", "..", "~", "PATH", "BASH", "SHELL", "_", "x2e", "x2f", "56", "57", "setsid", "timeout"];

pub(super) fn is_confined(script: &str) -> bool {
    let joined = script.replace("\\\n", "");
    !WAYS_OUT.iter().any(|way| joined.contains(way))
}

pub(super) fn edit(script: &str, random: &mut Rng) -> String {
    let mut chars: Vec<char> = script.chars().collect();
    for _ in 0..random.usize(1..=3) {
        let at = random.usize(..=chars.len());
        let removed = [0, 0, 1, 1, 2, 4][random.usize(..6)].min(chars.len() - at);
        let inserted = if removed > 0 && random.bool() { "" } else { INSERTS[random.usize(..INSERTS.len())] };
        chars.splice(at..at + removed, inserted.chars());
    }
    chars.into_iter().collect()
}
