//! Texts made from patterns.

use crate::analysis::{instance, is_option};
use crate::programs::Invocation;
use crate::text::path_text;
use crate::text::pattern::forms;

pub(super) fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    texts.filter(|text| seen.insert(text.clone())).collect()
}

/// Texts that `pattern` matches: with its wildcards filled, without its optional ending, and with them empty.
pub(super) fn instances(pattern: &str) -> Vec<String> {
    let texts = forms(pattern).map(instance).chain([instance(&pattern.replace('*', ""))]);
    distinct(texts.filter(|text| !text.trim().is_empty()))
}

/// Commands that `first` matches as written, and that `second` may match loosely.
pub(super) fn blends(first: &str, second: &str) -> Vec<String> {
    let mut blends = Vec::new();
    for command in instances(first) {
        for other in instances(second) {
            let own: Vec<&str> = command.split(' ').collect();
            let lacking: Vec<&str> = other.split(' ').skip(1).filter(|word| !own.contains(word)).collect();
            let options: Vec<&str> = lacking.iter().copied().filter(|word| is_option(word)).collect();
            for added in [
                lacking.join(" "),
                options.join(" "),
                "$x".to_owned(),
                format!("--xyz {}", lacking.join(" ")),
            ] {
                blends.push(format!("{command} {added}").trim_end().to_owned());
                blends.push(instance(&first.replacen('*', &added, 1)));
            }
        }
    }
    distinct(blends.into_iter())
}

/// The `server:tool` patterns that an MCP pattern could be about.
pub(super) fn mcp_forms(pattern: &str) -> Vec<String> {
    if let Some(rest) = pattern.strip_prefix("mcp__") {
        return vec![if rest.contains("__") { rest.replacen("__", ":", 1) } else { format!("{rest}:*") }];
    }
    if pattern.contains(':') {
        return vec![pattern.to_owned()];
    }
    let splits = pattern
        .match_indices('_')
        .take(3)
        .filter_map(|(at, _)| Some(format!("{}:{}", pattern.get(..at)?, pattern.get(at + 1..)?)));
    let general = matches!(pattern, "mcp" | "mcp_call").then(|| "*:*".to_owned());
    distinct(splits.chain([format!("{pattern}:*"), format!("*:{pattern}")]).chain(general))
}

/// `command` with its options under their other names, and with its clusters split.
pub(super) fn with_other_options(command: &str) -> Vec<String> {
    let words: Vec<&str> = command.split(' ').collect();
    let invocation = Invocation::parse(path_text::file_name(words[0]), words.iter().copied());
    let respelt = |pick: fn(&[&str], &str) -> Option<String>| {
        let word = |(at, word): (usize, &&str)| {
            let names = invocation.options().filter(|used| used.at == at).map(|used| {
                let known: Vec<&str> = used.spec.into_iter().flat_map(|spec| spec.names()).collect();
                let name = pick(&known, used.name).unwrap_or_else(|| used.name.to_owned());
                format!("{}{name}", if name.len() == 1 { "-" } else { "--" })
            });
            let names: Vec<String> = names.collect();
            if names.is_empty() || word.contains('=') { (*word).to_owned() } else { names.join(" ") }
        };
        words.iter().enumerate().map(word).collect::<Vec<_>>().join(" ")
    };
    let other =
        |known: &[&str], own: &str| known.iter().find(|name| **name != own).map(|name| (*name).to_owned());
    distinct([respelt(other), respelt(|_, _| None)].into_iter().filter(|respelt| respelt != command))
}
