//! The files that the expression of `find` yields.

use super::given::{Given, is_named};
use super::{Descent, WithoutStarts};
use crate::programs::find::Expression;
use crate::programs::{Role, Used};
use crate::read::search::{Case, Filter, Links, Omission, Selection};

const PRINTING: [&str; 6] = ["print", "print0", "printf", "fprint", "fprint0", "fprintf"];
/// They hold for every file.
const SETTINGS: [&str; 11] =
    ["maxdepth", "mindepth", "depth", "follow", "mount", "xdev", "noleaf", "true", "H", "L", "P"];

pub(super) fn find<'a>(given: &Given<'a>) -> Descent<'a> {
    let mut filter = Filter::everything(Omission::Find);
    filter.yields_start = true;
    filter.depth = given.depth(&["maxdepth"]);
    filter.links = if given.may_have(&["L", "follow"]) { Links::Followed } else { Links::Opened };
    let invocation = given.invocation;
    let expression = invocation.find_expression().filter(|_| given.has_simple_filters());
    if let Some(chosen) = expression.and_then(|expression| selection(given, &expression)) {
        let has_action = invocation.options().any(is_action);
        filter.selection = if has_action { chosen } else { Selection::All(vec![chosen, Selection::Take]) };
    }
    let starts = invocation.operands().filter(|at| !invocation.is_find_operator(*at));
    let starts = starts.map(|at| &given.fields[at]).collect();
    Descent { starts, otherwise: WithoutStarts::WorkingFolder, filter, only_lists: true }
}

fn is_action(used: &Used<'_>) -> bool {
    used.role() == Some(Role::Command) || is_named(used, &PRINTING) || is_named(used, &["ls"])
}

/// `None` if it is not worked out.
fn selection(given: &Given<'_>, expression: &Expression<'_>) -> Option<Selection> {
    let of_each =
        |parts: &[Expression<'_>]| parts.iter().map(|part| selection(given, part)).collect::<Option<_>>();
    match expression {
        Expression::Test(used) => Some(test(given, used)),
        Expression::Not(inner) => Some(selection(given, inner)?.negated()),
        Expression::All(terms) => of_each(terms).map(Selection::All),
        Expression::Any(alternatives) => of_each(alternatives).map(Selection::Any),
        Expression::Excluded(_) | Expression::Each(_) => None,
    }
}

fn test(given: &Given<'_>, used: &Used<'_>) -> Selection {
    match used.name {
        "name" => given.test(used, Selection::Name, Case::Exact),
        "iname" => given.test(used, Selection::Name, Case::Any),
        "path" | "wholename" => given.test(used, Selection::PrintedPath, Case::Exact),
        "ipath" | "iwholename" => given.test(used, Selection::PrintedPath, Case::Any),
        "type" if given.value(used) == "f" => Selection::IsFile,
        "type" if given.value(used) == "d" => Selection::IsFolder,
        // It does nothing when a folder's files come first, or at a level that is not tested.
        "prune" if given.uses(&["depth", "d", "delete", "mindepth"]).next().is_some() => Selection::Always,
        "prune" => Selection::Prune,
        _ if is_action(used) => Selection::All(vec![Selection::Take, Selection::Unsure]),
        name if SETTINGS.contains(&name) => Selection::Always,
        _ => Selection::Unsure,
    }
}
