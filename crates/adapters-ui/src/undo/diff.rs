//! How one path changed, line by line.

use std::time::Duration;

use anstyle::AnsiColor;
use sayso_domain::changes::{GitPath, GitRole, PathChange, State};
use sayso_domain::printable;
use similar::{ChangeTag, TextDiff};

use super::{is_archive, label};
use crate::Palette;

/// After this long, a diff is still right but may be longer than it had to be.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// The bytes of a file before or after a change, or why they are not shown. Anything else has no bytes.
pub type Side = Result<Vec<u8>, String>;

fn describe(state: &State) -> String {
    let text = |bytes: &[u8]| printable(&String::from_utf8_lossy(bytes)).into_owned();
    match state {
        State::Absent => "nothing".to_owned(),
        State::Folder { mode } => format!("folder, mode {mode:o}"),
        State::File { mode, content } => format!("{} bytes, mode {mode:o}", content.size),
        State::Link(target) => format!("link to {}", text(target)),
        // A stash ends in a tab and its message.
        State::Reference(value) => text(value.rsplit(|byte| *byte == b'\t').next().unwrap_or_default()),
        State::Uncovered { gap, .. } => format!("no copy ({})", gap.description()),
    }
}

/// A heading for `change`, and a unified diff if both `sides` are text.
pub fn render_diff(change: &PathChange, sides: impl FnOnce() -> [Side; 2], palette: Palette) -> String {
    let PathChange { path, before, after } = change;
    if is_archive(path) {
        return String::new();
    }
    let heading = format!(
        "\n{}  {}\n",
        palette.bold(format_args!("{} {}", change.verb().as_str(), label(path, [before, after]))),
        palette.dim(format_args!("{} -> {}", describe(before), describe(after))),
    );
    let is_gits = GitPath::of(path).is_some_and(|git| git.role != GitRole::Setting);
    if is_gits || before.content() == after.content() || before.gap().or(after.gap()).is_some() {
        return heading;
    }
    let as_text = |side: Side| {
        String::from_utf8(side?).ok().filter(|text| !text.contains('\0')).ok_or("it is not text".to_owned())
    };
    match sides().map(as_text) {
        [Ok(old), Ok(new)] => heading + &hunks(&old, &new, palette),
        [Err(why), _] | [_, Err(why)] => format!("{heading}Not shown: {}.\n", printable(&why)),
    }
}

fn hunks(old: &str, new: &str, palette: Palette) -> String {
    let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old, new);
    let mut out = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        out += &palette.paint(AnsiColor::Cyan.on_default(), hunk.header());
        out.push('\n');
        for line in hunk.iter_changes() {
            let text = line.value().strip_suffix('\n').unwrap_or(line.value());
            let text = text.split('\t').map(printable).collect::<Vec<_>>().join("\t");
            out += &match line.tag() {
                ChangeTag::Equal => format!(" {text}"),
                ChangeTag::Delete => palette.paint(AnsiColor::Red.on_default(), format_args!("-{text}")),
                ChangeTag::Insert => palette.paint(AnsiColor::Green.on_default(), format_args!("+{text}")),
            };
            out += if line.missing_newline() { "\n\\ No newline at end of file\n" } else { "\n" };
        }
    }
    out
}
