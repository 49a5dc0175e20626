//! The plan of a confinement, as a table.

use sayso_domain::plan::{Exposure, GapKind, Plan};
use sayso_domain::{Action, Workspace, printable};
use unicode_width::UnicodeWidthStr;

use crate::palette::Palette;

const WIDEST_COLUMN: usize = 44;

/// Lists what a confined program can reach, and what the plan does not enforce.
pub fn render_plan(plan: &Plan, workspace: &Workspace, palette: Palette) -> String {
    let short = |path: &str| printable(&shorten(path, workspace)).into_owned();
    let width =
        plan.places.iter().map(|place| short(&place.path).width()).max().unwrap_or(0).min(WIDEST_COLUMN);
    let mut out = format!("{}\n", palette.bold("A confined program reaches only these"));
    for place in &plan.places {
        let colour = match place.exposure {
            Exposure::Writable => Action::Allow,
            Exposure::ReadOnly | Exposure::Scratch => Action::Ask,
            _ => Action::Deny,
        };
        let exposure = palette.verdict(colour, format_args!("{:9}", place.exposure.as_str()));
        let path = short(&place.path);
        let padding = " ".repeat(width.saturating_sub(path.width()));
        out +=
            &format!("  {exposure}  {path}{padding}  {}\n", palette.dim(printable(&place.cause.to_string())));
    }
    out += "  hosts      those that `network` allows, through a proxy\n";
    let ports: Vec<String> = plan.forwarded_ports.iter().map(|port| format!("localhost:{port}")).collect();
    let withheld: Vec<String> = plan.carried.withheld.iter().map(|it| it.name.clone()).collect();
    for (label, names) in
        [("ports", &ports), ("replaced", &withheld), ("dropped", &plan.carried.dropped_variables)]
    {
        if !names.is_empty() {
            out += &format!("  {label:9}  {}\n", printable(&names.join(" ")));
        }
    }

    out += &format!("\n{}\n", palette.bold("Not enforced"));
    let mut kinds: Vec<GapKind> = plan.gaps.iter().map(|gap| gap.kind).collect();
    kinds.dedup();
    for kind in kinds {
        let paths: Vec<String> =
            plan.gaps.iter().filter(|gap| gap.kind == kind).map(|gap| short(&gap.path)).collect();
        out += &format!("  {kind}: {}\n", paths.join(" "));
    }
    out
}

fn shorten(path: &str, workspace: &Workspace) -> String {
    let from = |folder: &str, mark: &str| {
        let rest = path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        (!folder.is_empty()).then(|| format!("{mark}{rest}"))
    };
    from(&workspace.root, ".").or_else(|| from(&workspace.home, "~")).unwrap_or_else(|| path.to_owned())
}
