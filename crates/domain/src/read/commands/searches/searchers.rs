//! What `grep`, ripgrep and their kin visit.

use super::given::{Given, is_named};
use super::{Descent, WithoutStarts};
use crate::model::access::Shape;
use crate::programs::filters::Pathspec;
use crate::programs::{Descends, Mark};
use crate::read::search::{
    Case, Filter, Glob, Hidden, IgnoreFile, IgnoreRule, Links, Omission, Selection, of_type,
};
use crate::read::shell::{Field, expand_braces};

/// The options by which ugrep chooses files besides those of `--include`.
const OTHER_INCLUDES: [&str; 7] = ["glob", "iglob", "O", "t", "M", "include-from", "from"];
const MOST_ALTERNATIVES: usize = 64;

pub(super) fn grep<'a>(given: &Given<'a>) -> Descent<'a> {
    let by_action = given.uses(&["directories"]).any(|used| !matches!(given.value(used), "read" | "skip"));
    let by_depth = given.invocation.descends() == Some(Descends::Ugrep) || given.may_have(&["depth"]);
    let recurses = given.invocation.has(Mark::Recurses) || by_action || by_depth;
    let mut filter = Filter::everything(Omission::Grep);
    // Without being told to recurse, ugrep still searches the files in a folder that it is given.
    filter.depth = if recurses { usize::MAX } else { 1 };
    if given.may_have(&["R", "S", "directories"]) {
        filter.links = Links::Followed;
    }
    if given.has_simple_filters() {
        let folder = |used| {
            let name = Selection::name(given.value(used).trim_end_matches('/'));
            Selection::All(vec![Selection::IsFolder, name])
        };
        filter.selection =
            grep_choice(given).taken_except(given.uses(&["exclude-dir"]).map(folder).collect());
    }
    let otherwise = if recurses { WithoutStarts::WorkingFolder } else { WithoutStarts::Nothing };
    Descent::opening(given.searched(), otherwise, filter)
}

/// The last filter that matches decides. If none does, a file is searched unless the first is an `--include`.
fn grep_choice(given: &Given<'_>) -> Selection {
    let mut filters = given.uses(&["include", "exclude"]).peekable();
    let starts_narrow = filters.peek().is_some_and(|used| is_named(used, &["include"]));
    let mut chosen = if starts_narrow { Selection::Always.negated() } else { Selection::Always };
    for used in filters {
        chosen = if is_named(used, &["include"]) {
            let name = given.value(used).rsplit('/').next().unwrap_or_default();
            Selection::Any(
                alternatives(name).iter().map(|glob| Selection::name(glob)).chain([chosen]).collect(),
            )
        } else {
            Selection::All(vec![chosen, given.test(used, Selection::Name, Case::Exact).negated()])
        };
    }
    if given.uses(&OTHER_INCLUDES).next().is_some() { Selection::Always } else { chosen }
}

pub(super) fn ripgrep<'a>(given: &Given<'a>) -> Option<Descent<'a>> {
    if given.uses(&["help", "version", "type-list", "generate", "pcre2-version"]).next().is_some() {
        return None;
    }
    let mut filter = Filter::everything(Omission::Ripgrep);
    filter.depth = given.depth(&["max-depth"]);
    if given.may_have(&["follow"]) {
        filter.links = Links::Followed;
    }
    // A cluster such as `-uu` is one use.
    let count_in =
        |word: &Field| if word.value.starts_with("--") { 1 } else { word.value.matches('u').count() };
    let unrestricted: usize = given.uses(&["u"]).map(|used| count_in(&given.fields[used.at])).sum();
    if unrestricted == 0 && !turns_ignores_off(given) {
        filter.ignore_files = IgnoreFile::OF_RIPGREP;
    }
    let types: Vec<Selection> = given.uses(&["type"]).map(|used| of_type(given.value(used))).collect();
    if unrestricted < 2 && !given.may_have(&["hidden", "ignore-file"]) {
        filter.hidden = if types.is_empty() { Hidden::Skipped } else { Hidden::FoldersSkipped };
    }
    if given.has_simple_filters() {
        let any_case = given.may_have(&["glob-case-insensitive"]);
        // Each `--iglob` counts after every `--glob`.
        for used in given.uses(&["glob"]).chain(given.uses(&["iglob"])) {
            let case = if any_case || is_named(used, &["iglob"]) { Case::Any } else { Case::Exact };
            let globs = alternatives(given.value(used));
            filter.overrides.extend(globs.iter().filter_map(|glob| IgnoreRule::parse(glob, case)));
        }
    } else {
        filter = Filter { links: filter.links, ..Filter::everything(Omission::Ripgrep) };
    }
    let has_choosing_glob = given.uses(&["glob", "iglob"]).any(|used| !given.value(used).starts_with('!'));
    if !types.is_empty() && !has_choosing_glob && !given.may_have(&["type-add"]) {
        filter.selection = Selection::Any(types).taken_except(Vec::new());
    }
    let only_lists = given.invocation.has(Mark::ListsNames);
    let reads_input = !only_lists && !given.uses(&["file"]).any(|used| given.value(used) == "-");
    let otherwise =
        if reads_input { WithoutStarts::InputOrWorkingFolder } else { WithoutStarts::WorkingFolder };
    Some(Descent { starts: given.searched(), otherwise, filter, only_lists })
}

fn turns_ignores_off(given: &Given<'_>) -> bool {
    given.invocation.options().any(|used| used.name.starts_with("no-ignore"))
}

/// `ack` searches hidden files, and `ag` reads ignore files in its own way, so neither is counted on.
pub(super) fn ack<'a>(given: &Given<'a>) -> Descent<'a> {
    let is_ag = given.invocation.descends() == Some(Descends::Ag);
    let mut filter =
        Filter::everything(if is_ag { Omission::Option("--ignore ") } else { Omission::Impossible });
    if given.may_have(&["f", "follow"]) {
        filter.links = Links::Followed;
    }
    if is_ag && !given.may_have(&["u", "unrestricted"]) {
        filter.selection = Selection::Always.taken_except(given.name_tests(&["ignore"]));
        filter.hidden = if given.may_have(&["hidden"]) { Hidden::Visited } else { Hidden::Skipped };
    }
    Descent::opening(given.searched(), WithoutStarts::InputOrWorkingFolder, filter)
}

pub(super) fn fd<'a>(given: &Given<'a>) -> Descent<'a> {
    let mut filter = Filter::everything(Omission::Option("-E "));
    filter.depth = given.depth(&["max-depth"]);
    filter.links = if given.may_have(&["follow"]) { Links::Followed } else { Links::Opened };
    if !given.may_have(&["u", "I"]) && !turns_ignores_off(given) {
        filter.ignore_files = &[IgnoreFile::Fd, IgnoreFile::Plain, IgnoreFile::Git];
    }
    if !given.may_have(&["u", "hidden", "ignore-file"]) {
        filter.hidden = Hidden::Skipped;
    }
    let any_case = |glob: String| Selection::Name(Glob::new(&glob, Case::Any));
    let extension = |used| any_case(format!("*.{}", given.value(used).trim_start_matches('.')));
    let extensions: Vec<Selection> = given.uses(&["extension"]).map(extension).collect();
    let mut tests = Vec::from_iter((!extensions.is_empty()).then_some(Selection::Any(extensions)));
    let pattern = given.invocation.operands().next().map(|at| given.fields[at].value.as_str());
    let is_word = |text: &&str| text.chars().all(|char| char.is_alphanumeric() || "_-".contains(char));
    if let Some(word) = pattern.filter(is_word)
        && !given.may_have(&["full-path"])
    {
        tests.push(any_case(format!("*{word}*")));
    }
    filter.selection = Selection::All(tests).taken_except(given.name_tests(&["exclude"]));
    let mut starts = given.searched();
    starts.extend(given.uses(&["search-path"]).filter_map(|used| Some(&given.fields[used.value?.at])));
    Descent { starts, otherwise: WithoutStarts::Checkout, filter, only_lists: true }
}

pub(super) fn ls<'a>(given: &Given<'a>) -> Descent<'a> {
    let mut filter = Filter::everything(Omission::Impossible);
    filter.links = Links::Opened;
    filter.depth = if given.may_have(&["R"]) { usize::MAX } else { 1 };
    filter.hidden = if given.may_have(&["a", "A", "f"]) { Hidden::Visited } else { Hidden::Skipped };
    let starts = given.invocation.operands().map(|at| &given.fields[at]).collect();
    Descent { starts, otherwise: WithoutStarts::WorkingFolder, filter, only_lists: true }
}

/// The index is not read: a file counts as tracked unless it is ignored.
pub(super) fn git<'a>(given: &Given<'a>) -> Option<Descent<'a>> {
    let only_lists = match given.subcommand() {
        "grep" => false,
        "ls-files" => true,
        // Once git holds an ignored file, any diff can print it and any push can publish it.
        "add" | "stage" | "stash" if takes_in_ignored_files(given) => false,
        "diff" if given.may_have(&["no-index"]) => {
            let filter = Filter::everything(Omission::Impossible);
            return Some(Descent::opening(given.searched(), WithoutStarts::Nothing, filter));
        }
        _ => return None,
    };
    let mut filter = Filter::everything(Omission::Pathspec);
    let sees_ignored = if only_lists {
        let lists_others = given.may_have(&["o", "others"]) && !given.may_have(&["exclude-standard"]);
        lists_others || given.may_have(&["i", "ignored"])
    } else {
        given.may_have(&["no-index", "no-exclude-standard"]) || takes_in_ignored_files(given)
    };
    if !sees_ignored {
        filter.ignore_files = &[IgnoreFile::Git];
    }
    let mut starts = Vec::new();
    let mut chosen = Vec::new();
    let mut excluded = vec![Selection::name(".git")];
    for word in given.searched() {
        let pathspec = Pathspec::parse(&word.value);
        let glob = pathspec.glob.trim_start_matches("./").trim_end_matches('/');
        let path = |glob: &str| Selection::RelativePath(Glob::new(glob, Case::Exact));
        let has_other_magic = word.value.starts_with(":(") && !word.value.starts_with(":(exclude)");
        if pathspec.excludes {
            excluded.extend((!has_other_magic && !word.value.contains(":/")).then(|| path(glob)));
            continue;
        }
        starts.push(word);
        // Before `--`, a word without a wildcard may be a revision.
        let is_glob =
            word.shape != Shape::Word && glob.contains('*') && !word.value.starts_with([':', '.', '/']);
        chosen.push(if is_glob { path(&format!("{glob}*")) } else { Selection::Always });
    }
    chosen.extend(chosen.is_empty().then_some(Selection::Always));
    filter.selection = Selection::Any(chosen).taken_except(excluded);
    // No operand of `git add` is a revision.
    let names_only_files = matches!(given.subcommand(), "add" | "stage")
        && starts.iter().all(|word| !word.value.contains([':', '*', '?', '[', '\\']));
    let otherwise = if names_only_files { WithoutStarts::WorkingFolder } else { WithoutStarts::Checkout };
    Some(Descent { starts, otherwise, filter, only_lists })
}

fn takes_in_ignored_files(given: &Given<'_>) -> bool {
    let verb = given.invocation.subcommands().nth(1).map(|at| given.fields[at].value.as_str());
    match (given.subcommand(), verb) {
        ("add" | "stage", _) => given.may_have(&["force"]),
        ("stash", None | Some("push" | "save")) => given.may_have(&["all"]),
        _ => false,
    }
}

/// The globs that `a.{b,c}` stands for. Too many are left as one, which may match anything.
fn alternatives(glob: &str) -> Vec<String> {
    let has_few = glob.matches(',').count() < MOST_ALTERNATIVES && glob.matches('{').count() <= 2;
    if has_few && !glob.contains("..") { expand_braces(glob, &mut 0) } else { vec![glob.to_owned()] }
}
