//! What the programs that copy, pack or compare whole folders visit.

use super::given::Given;
use super::{Descent, WithoutStarts};
use crate::programs::{Descends, Mark};
use crate::read::search::{Case, Filter, Glob, Links, Omission, Selection};

fn filter(omission: Omission, follows_links: bool, excluded: Vec<Selection>) -> Filter {
    Filter {
        links: if follows_links { Links::Followed } else { Links::Skipped },
        selection: Selection::Always.taken_except(excluded),
        ..Filter::everything(omission)
    }
}

pub(super) fn cp<'a>(given: &Given<'a>) -> Option<Descent<'a>> {
    let follows_links = given.invocation.descends() == Some(Descends::Scp) || given.may_have(&["L"]);
    let filter = filter(Omission::Copy, follows_links, Vec::new());
    let recurses = given.may_have(&["r", "archive"]);
    let mut sources = given.searched();
    // With `-l` or `-s` the operands have another role, and the files are as open afterwards.
    if given.invocation.has(Mark::EditsOperands) {
        sources = given.invocation.operands().map(|at| &given.fields[at]).collect();
    }
    recurses.then(|| Descent::opening(sources, WithoutStarts::Nothing, filter))
}

pub(super) fn rsync<'a>(given: &Given<'a>) -> Option<Descent<'a>> {
    if !given.may_have(&["r", "archive", "d", "dirs", "files-from"]) {
        return None;
    }
    // An earlier rule wins, `!` clears the list, and `+ name` includes.
    let has_other_rules = given.may_have(&["include", "include-from", "exclude-from", "filter", "F"])
        || given.uses(&["exclude"]).any(|used| given.value(used).starts_with(['!', '+']));
    let exclusion = |used| match given.value(used).strip_suffix('/') {
        Some(name) => Selection::All(vec![Selection::IsFolder, Selection::name(name)]),
        None => given.test(used, Selection::Name, Case::Exact),
    };
    let excluded =
        if has_other_rules { Vec::new() } else { given.uses(&["exclude"]).map(exclusion).collect() };
    let follows_links = given.may_have(&["L", "k", "copy-links", "copy-dirlinks", "copy-unsafe-links"]);
    let filter = filter(Omission::Option("--exclude="), follows_links, excluded);
    Some(Descent::opening(given.searched(), WithoutStarts::Nothing, filter))
}

pub(super) fn tar<'a>(given: &Given<'a>) -> Option<Descent<'a>> {
    if !given.invocation.has(Mark::CreatesArchive) {
        return None;
    }
    // An exclusion holds only for the operands after it, and options such as `--anchored` change its meaning.
    let first_operand = given.invocation.operands().next().unwrap_or_default();
    let mut excluded = Vec::new();
    for used in
        given.uses(&["exclude"]).filter(|used| used.at < first_operand && !given.has_unlisted_option())
    {
        excluded.push(given.test(used, Selection::Name, Case::Exact));
        excluded.push(given.test(used, Selection::PrintedPath, Case::Exact));
    }
    let filter = filter(Omission::Tar, given.may_have(&["h", "L"]), excluded);
    Some(Descent::opening(given.searched(), WithoutStarts::Nothing, filter))
}

pub(super) fn zip<'a>(given: &Given<'a>) -> Option<Descent<'a>> {
    // With `-R` the operands are patterns for the files below the working folder.
    if given.may_have(&["R", "recurse-patterns"]) {
        let filter = filter(Omission::Impossible, true, Vec::new());
        return Some(Descent::opening(Vec::new(), WithoutStarts::WorkingFolder, filter));
    }
    if !given.may_have(&["r"]) {
        return None;
    }
    let mut searched = given.searched_at();
    let mut excluded = Vec::new();
    for used in given.uses(&["exclude"]).filter(|_| given.has_simple_filters()) {
        excluded.push(given.test(used, Selection::RelativePath, Case::Exact));
        // A list that starts in a word of its own runs to the next option.
        let has_list = used.end > used.at + 1;
        let is_listed = |at: &usize| has_list && searched.contains(at) && given.fields[*at].value != "@";
        let list: Vec<usize> = (used.end..).take_while(is_listed).collect();
        let patterns = list.iter().map(|at| &given.fields[*at]).filter(|word| word.glob.is_none());
        excluded.extend(patterns.map(|word| Selection::RelativePath(Glob::new(&word.value, Case::Exact))));
        searched.retain(|at| !list.contains(at));
    }
    // Zip matches the whole name of each file, and leaves no folder unentered.
    let chosen = Selection::Any(excluded).negated().taken_except(Vec::new());
    let filter = Filter { selection: chosen, ..filter(Omission::Zip, !given.may_have(&["y"]), Vec::new()) };
    let starts = searched.into_iter().map(|at| &given.fields[at]).collect();
    Some(Descent::opening(starts, WithoutStarts::Nothing, filter))
}

pub(super) fn diff<'a>(given: &Given<'a>) -> Descent<'a> {
    let mut filter = filter(Omission::Option("-x "), true, given.name_tests(&["exclude"]));
    filter.depth = if given.may_have(&["r"]) { usize::MAX } else { 1 };
    Descent::opening(given.searched(), WithoutStarts::Nothing, filter)
}
