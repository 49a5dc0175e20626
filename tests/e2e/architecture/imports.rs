//! Finds which of a crate's own modules each module names, in an import or in a path.

use std::collections::BTreeMap;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// From the crate's root, as in `["read", "shell"]`.
pub(super) type ItemPath = Vec<String>;

/// The text of each module of one crate.
pub(super) struct Sources(pub BTreeMap<ItemPath, String>);

/// A path that a module names.
struct Mention {
    path: ItemPath,
    /// The name that an import gives it in that module.
    imported_as: Option<String>,
}

impl Sources {
    pub(super) fn in_folder(folder: &Path) -> Self {
        let mut modules = BTreeMap::new();
        let mut pending = vec![folder.to_owned()];
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else if path.extension().is_some_and(|it| it == "rs") && path != folder.join("main.rs") {
                let relative = path.strip_prefix(folder).unwrap().with_extension("");
                let mut module: ItemPath =
                    relative.iter().map(|name| name.to_str().unwrap().to_owned()).collect();
                module.pop_if(|name| name == "mod" || name == "lib");
                modules.insert(module, std::fs::read_to_string(&path).unwrap());
            }
        }
        modules.retain(|module, _| !module.iter().any(|name| name == "tests"));
        Self(modules)
    }

    /// Each module, with where the things that it names are defined. A re-export is followed to its source.
    pub(super) fn uses(&self) -> Vec<(ItemPath, ItemPath)> {
        let mut uses = Vec::new();
        let mut aliases = BTreeMap::new();
        for (module, text) in &self.0 {
            let mut mentions = Vec::new();
            self.scan(module, text.parse().unwrap(), &mut mentions);
            for Mention { path, imported_as } in mentions {
                let alias = imported_as.map(|name| child(module, &name));
                aliases.extend(alias.filter(|alias| !self.0.contains_key(alias)).zip(Some(path.clone())));
                uses.push((module.clone(), path));
            }
        }
        for (_, path) in &mut uses {
            while let Some(length) = (1..=path.len()).find(|length| aliases.contains_key(&path[..*length])) {
                *path = [&aliases[&path[..length]], &path[length..]].concat();
            }
        }
        uses
    }

    fn scan(&self, module: &ItemPath, stream: TokenStream, mentions: &mut Vec<Mention>) {
        let tokens: Vec<TokenTree> = stream.into_iter().collect();
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let before = at.checked_sub(1).map(|before| tokens[before].to_string()).unwrap_or_default();
            let is_own = |name: String| {
                matches!(&*name, "crate" | "super" | "self")
                    || (before == "use" && self.0.contains_key(&child(module, &name)))
            };
            match token {
                // Unit tests may use whatever they need.
                TokenTree::Group(_) if before == "tests" => {}
                TokenTree::Group(group) => self.scan(module, group.stream(), mentions),
                TokenTree::Ident(name) if is_separator(&tokens[at + 1..]) && is_own(name.to_string()) => {
                    at += read_path(&tokens[at..], module.clone(), before == "use", mentions) - 1;
                }
                _ => {}
            }
            at += 1;
        }
    }
}

/// Reads `a::b`, `a::b as c` or `a::{b, c::d}` after `path`, and returns how many tokens that took.
fn read_path(
    tokens: &[TokenTree],
    mut path: ItemPath,
    is_import: bool,
    mentions: &mut Vec<Mention>,
) -> usize {
    let mut at = 0;
    loop {
        match &tokens[at] {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<TokenTree> = group.stream().into_iter().collect();
                for branch in
                    inner.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty())
                {
                    read_path(branch, path.clone(), is_import, mentions);
                }
                return at + 1;
            }
            name => match &*name.to_string() {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                "self" => {}
                name => path.push(name.to_owned()),
            },
        }
        at += 1;
        if !is_separator(&tokens[at..]) {
            break;
        }
        at += 2;
    }
    let renamed = tokens.get(at + 1).filter(|_| tokens[at].to_string() == "as").map(ToString::to_string);
    let imported_as = renamed.or_else(|| path.last().cloned()).filter(|_| is_import);
    mentions.push(Mention { path, imported_as });
    at
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    let is_colon = |token: &TokenTree| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':');
    matches!(tokens, [first, second, ..] if is_colon(first) && is_colon(second))
}

fn child(module: &ItemPath, name: &str) -> ItemPath {
    module.iter().cloned().chain([name.to_owned()]).collect()
}
