//! The files that a copy or a download makes, which no word of the command spells out.

use super::reader::CommandReader;
use crate::files::{Entry, Usage};
use crate::model::access::{Certainty, Direction, Reach, Shape};
use crate::programs::{Descends, Invocation, Mark, Role};
use crate::read::shell::{Field, State};
use crate::text::path_text;

const TEMPLATE_ENDINGS: [&str; 4] = [".dist", ".example", ".sample", ".template"];

impl CommandReader<'_, '_> {
    /// Where copies land: in `destination` under their own names if it is a folder, else at it.
    pub(super) fn copies(
        &mut self,
        sources: &[&Field],
        destination: &Field,
        invocation: &Invocation<'_>,
        state: &State,
    ) {
        let cwd = &state.cwd[0];
        let platform = self.shell.resolver.platform();
        let place = self.shell.resolver.resolve(&path_text::join(platform, cwd, &destination.value));
        let is_folder = place.entry == Entry::Folder || destination.value.ends_with('/');
        let usage = Usage { may_stray: true, ..Usage::new(Direction::Write, Reach::Tree) };
        if !is_folder {
            self.shell.path(destination, usage, cwd, state.glob);
        }
        let usage =
            Usage { certainty: if is_folder { Certainty::Sure } else { Certainty::IfNamed }, ..usage };
        for source in sources {
            if self.shell.budget.has_stopped() {
                return;
            }
            let mut names = self.shell.glob_matches(source, cwd, state.glob);
            names.extend(names.is_empty().then(|| source.value.as_str().into()));
            // A copy of `dir/.` spills what the folder holds.
            let by_slash = source.value.ends_with('/')
                && invocation.program().is_some_and(|program| program.slash_means_contents);
            if source.value.ends_with("/.") || by_slash || invocation.has(Mark::NamesResult) {
                names = vec![".".to_owned()];
                // Filters may leave any name out, so names are listed only where the guard needs them.
                if source.value.ends_with("/.") || place.path == self.shell.resolver.root() {
                    let folder = self.shell.resolver.resolve(&path_text::join(platform, cwd, &source.value));
                    names.extend(self.shell.resolver.list(&folder.path).iter().cloned());
                }
            }
            for name in &names {
                let name = path_text::file_name(name);
                let reach = if matches!(name, "." | "..") { Reach::Contents } else { Reach::Tree };
                let landed =
                    path_text::child(&destination.value, if reach == Reach::Contents { "" } else { name });
                let glob = destination.glob.as_ref().map(|glob| path_text::child(glob, name));
                self.shell.path(
                    &Field { value: landed.into(), glob, ..destination.clone() },
                    Usage { reach, ..usage },
                    cwd,
                    state.glob,
                );
            }
        }
    }

    /// A download lands under the last name of its URL, unless the server says otherwise.
    pub(super) fn download(&mut self, url: &Field, state: &State) {
        let name = path_text::file_name(url.value.split(['?', '#']).next().unwrap_or_default());
        let usage = Usage { certainty: Certainty::IfNamed, ..Usage::new(Direction::Write, Reach::Entry) };
        self.shell.path(&url.with_value(name), usage, &state.cwd[0], state.glob);
    }
}

/// As in `cp .env.example .env.local`.
pub(super) fn copies_template(
    fields: &[Field],
    invocation: &Invocation<'_>,
    roles: &[(usize, Role)],
) -> bool {
    let &[(source, Role::Search), (copy, Role::Destination)] = roles else { return false };
    let (source, copy) = (&fields[source], &fields[copy]);
    let stem =
        TEMPLATE_ENDINGS.iter().find_map(|ending| path_text::file_name(&source.value).strip_suffix(ending));
    invocation.descends() == Some(Descends::Cp)
        && source.shape == Shape::Literal
        && copy.shape == Shape::Literal
        && stem.is_some_and(|stem| !stem.is_empty() && path_text::file_name(&copy.value).starts_with(stem))
}
