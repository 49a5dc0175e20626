//! Asks and a screen for the tests of the dialog and the inbox.

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use sayso_authority::{Ask, AskingPart, Preview};
use sayso_domain::{Grant, Span};

use super::View;
use super::input::Decoder;

/// An ask for `command`, in which each of `asking` needs approval.
pub(crate) fn command(command: &str, asking: &[&str]) -> Ask {
    let mut ask = Ask::default();
    (ask.tool, ask.subject, ask.is_command) = ("bash".into(), command.into(), true);
    let who = &mut ask.requester;
    (who.session, who.agent) = ("s1".into(), Some("builder".into()));
    (who.root, who.cwd) = ("/srv/shop".into(), "/srv/shop".into());
    for text in asking {
        let (mut part, start) = (AskingPart::default(), command.find(text).unwrap());
        let pattern = format!("{} *", text.split(' ').next().unwrap());
        (part.subject, part.span) = (text.to_string(), Some(Span { start, end: start + text.len() }));
        part.explanation = format!("bash \"{pattern}\" asks (config.json:4)");
        ask.parts.push(part);
        ask.grants.push(Grant::new("bash", pattern));
    }
    ask.grants.dedup();
    ask
}

pub(crate) fn push() -> Ask {
    command("cargo test && git push origin main", &["git push origin main"])
}

/// 200 lines, of which two ask.
pub(crate) fn script() -> Ask {
    let line = |number| match number {
        120 => "make && npm publish --tag next".to_owned(),
        187 => "rm -r build".to_owned(),
        _ => format!("echo step {number}"),
    };
    command(&(1..=200).map(line).collect::<Vec<_>>().join("\n"), &["npm publish --tag next", "rm -r build"])
}

/// Escape sequences and bidirectional marks in every field.
pub(crate) fn deceptive() -> Ask {
    let mut ask = command("rm -r x\u{1b}[2K\rls \u{202e}txt.sh; echo 日本語\u{7}", &["rm -r x\u{1b}[2K\rls"]);
    ask.requester.agent = Some("a\u{1b}]0;b\u{7}".into());
    ask.requester.root = "/srv/\u{9b}2J".into();
    ask.forwarded_by = vec!["s1".into(), "s\n2".into()];
    ask.notes = vec!["invalid\u{1b}[8m file".into()];
    ask.grants = vec![Grant::exact("bash", "rm -r x\u{1b}[2K\rls")];
    ask
}

pub(crate) fn edit(before: &str, after: &str) -> Ask {
    let mut ask = command("/srv/shop/Cargo.toml", &["/srv/shop/Cargo.toml"]);
    (ask.tool, ask.is_command) = ("edit".into(), false);
    ask.parts[0].explanation = "edit \"*\" asks (config.json:7)".into();
    ask.grants = vec![Grant::new("edit", "/srv/shop/*")];
    ask.preview = Some(Preview::Change { before: before.into(), after: after.into() });
    ask
}

pub(crate) fn screen(view: &mut impl View, width: u16, height: u16) -> String {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| view.draw(frame.buffer_mut(), true)).unwrap();
    terminal.backend().to_string()
}

/// Types `bytes` as a terminal would send them, with a frame before each key.
pub(crate) fn type_in(view: &mut impl View, bytes: &str) {
    let mut decoder = Decoder::default();
    for key in decoder.decode(bytes.as_bytes()).into_iter().chain(decoder.pause()) {
        screen(view, 80, 24);
        view.press(key);
    }
}
