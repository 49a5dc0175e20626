//! Problems with a policy, each with its line.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use sayso_domain::{Diagnostic, Severity, printable};

use crate::palette::Palette;

/// Draws each diagnostic as a compiler would.
pub fn render_diagnostics(diagnostics: &[Diagnostic], palette: Palette) -> String {
    let renderer = if palette == Palette::Colour { Renderer::styled() } else { Renderer::plain() };
    diagnostics.iter().map(|diagnostic| renderer.render(&[group(diagnostic)]) + "\n").collect()
}

fn group(diagnostic: &Diagnostic) -> Group<'_> {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)));
    if let Some(source) = &diagnostic.source {
        let path = printable(&source.file);
        group = match &diagnostic.snippet {
            Some((line, range)) => {
                let shown = |text: &str| printable(&text.replace('\t', " ")).into_owned();
                let offset = |at: usize| shown(line.get(..at).unwrap_or_default()).len();
                let fault = AnnotationKind::Primary.span(offset(range.start)..offset(range.end));
                group.element(
                    Snippet::source(shown(line)).line_start(source.line).path(path).annotation(fault),
                )
            }
            None => group.element(Origin::path(path).line(source.line)),
        };
    }
    group.elements(diagnostic.fix.iter().map(|fix| Level::HELP.message(printable(fix))))
}
