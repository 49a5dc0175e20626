//! Writing to the standard streams without panicking when they are closed.

use std::io::{self, ErrorKind, Write};

use anstream::stream::RawStream;
use anstream::{AutoStream, ColorChoice};
use sayso_adapters_ui::{Palette, render_diagnostics};
use sayso_domain::Diagnostic;

/// Colour on a terminal, as `NO_COLOR`, `CLICOLOR` and `TERM` allow.
pub(super) fn palette(stream: &impl RawStream) -> Palette {
    if AutoStream::choice(stream) == ColorChoice::Never { Palette::Plain } else { Palette::Colour }
}

/// Writes to standard output. A reader that has gone is no error, so the exit status still tells the verdict.
pub(super) fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        .or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })
}

pub(super) fn print_json(value: &serde_json::Value) -> io::Result<()> {
    print(&format!("{value:#}\n"))
}

/// Writes to standard error, where a failure cannot be reported.
pub(super) fn note(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub(super) fn report(diagnostics: &[Diagnostic]) {
    if !diagnostics.is_empty() {
        note(&render_diagnostics(diagnostics, palette(&io::stderr())));
    }
}

/// An observer that puts a session's warnings on standard error.
pub(super) fn warn_of(event: &sayso_authority::Event<'_>) {
    if let sayso_authority::Event::Warning(message) = event {
        note(&format!("sayso: warning: {}\n", sayso_domain::printable(message)));
    }
}
