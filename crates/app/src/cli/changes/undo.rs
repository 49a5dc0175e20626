//! `undo`.

use std::io::IsTerminal;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use sayso_adapters_fs::SystemClock;
use sayso_adapters_fs::changes::{UndoRequest, Undone};
use sayso_adapters_ui::reports::counted;
use sayso_adapters_ui::undo::{Progress, render_change, render_left, render_steps};
use sayso_authority::ports::Clock;
use sayso_domain::Policy;
use sayso_domain::changes::{Change, GitPath, GitRole, Left, TreePath, UndoPlan};

use super::{Project, is_of_session, nothing_recorded, unknown};
use crate::cli::context::{Context, with_persons_leave};
use crate::cli::output;

/// How many steps a preview lists. `--dry-run` lists them all.
const USUAL_LINES: usize = 40;

#[derive(Args)]
pub(in crate::cli) struct Arguments {
    /// The change to put back [default: the latest call's that is not yet undone]
    id: Option<String>,
    /// Put back this change, and all that calls did after it
    #[arg(long, value_name = "ID", conflicts_with = "id")]
    since: Option<String>,
    /// Only this file or folder. It may be given several times
    #[arg(long, value_name = "PATH")]
    only: Vec<PathBuf>,
    /// Say what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    context: Context,
}

pub(in crate::cli) fn run(arguments: &Arguments) -> Result<ExitCode> {
    let context = &arguments.context;
    let loaded = context.loader()?.load(context.agent.as_deref());
    let policy = &loaded.policy;
    let Some(project) = Project::open(context, policy)? else {
        arguments.id.as_ref().or(arguments.since.as_ref()).map_or(Ok(()), |id| bail!(unknown(id)))?;
        output::print(nothing_recorded(policy))?;
        return Ok(ExitCode::SUCCESS);
    };
    let cwd = context.cwd()?;
    let only = arguments.only.iter().map(|path| in_project(&cwd.join(path), project.store.top()));
    let only = only.collect::<Result<Vec<_>>>()?;
    let progress = Progress::start("Looking at the project");
    let chosen = choose(&project, policy, &only, arguments)?;
    drop(progress);
    let Some((changes, plan)) = chosen else {
        output::print("There is nothing to undo.\n")?;
        return Ok(ExitCode::SUCCESS);
    };

    preview(&changes, &plan, if arguments.dry_run { usize::MAX } else { USUAL_LINES })?;
    if plan.is_empty() {
        output::print("All of it is as it was already.\n")?;
    }
    if plan.is_empty() || arguments.dry_run {
        return Ok(ExitCode::from(u8::from(!plan.left.is_empty())));
    }
    if !plan.steps.is_empty() && !arguments.yes && !is_confirmed()? {
        output::print("Nothing was changed.\n")?;
        return Ok(ExitCode::FAILURE);
    }
    let progress = Progress::start("Putting files back");
    let request = UndoRequest { changes: &changes, only: &only };
    let advance = |done, total| progress.advance(done, total);
    let undone =
        with_persons_leave(project.store.top(), || project.store.undo(policy, request, &plan, &advance))?;
    drop(progress);
    report(&project, &changes, &undone, &plan)
}

/// The path may be gone, so `..` is taken as it reads.
fn in_project(path: &Path, top: &Path) -> Result<TreePath> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            component => plain.push(component),
        }
    }
    // The project itself may have been reached through a link.
    let start = plain.ancestors().filter(|above| above.canonicalize().is_ok_and(|real| real == top)).last();
    let below =
        start.and_then(|start| TreePath::new(plain.strip_prefix(start).ok()?.as_os_str().as_encoded_bytes()));
    below.with_context(|| format!("{} is outside the project {}", plain.display(), top.display()))
}

/// The changes that `arguments` mean, oldest first, and the plan for them.
fn choose<'p>(
    project: &'p Project,
    policy: &Policy,
    only: &[TreePath],
    arguments: &Arguments,
) -> Result<Option<(Vec<&'p Change>, UndoPlan)>> {
    let is_chosen = |change: &&Change| is_of_session(change, &arguments.context);
    let candidates: Vec<Vec<&Change>> = match (&arguments.id, &arguments.since) {
        (Some(id), _) => vec![vec![project.change(id)?]],
        (_, Some(id)) => {
            vec![project.history.since(project.change(id)?.id).into_iter().filter(is_chosen).collect()]
        }
        _ => project.history.not_undone().filter(is_chosen).map(|change| vec![change]).collect(),
    };
    let is_given = arguments.id.is_some() || arguments.since.is_some();
    // A record that cannot be read may be the very change that is meant.
    let ensure_sound_from = |first: u64| match project.damaged.iter().find(|(number, _)| *number >= first) {
        Some((_, error)) if arguments.id.is_none() => {
            bail!("{error}, and `sayso undo ID` puts back another change")
        }
        _ => Ok(()),
    };
    let mut is_touched = only.is_empty();
    for changes in candidates {
        ensure!(!changes.is_empty(), "that session has made no change since then");
        ensure_sound_from(changes.first().map_or(0, |change| change.id))?;
        if !only.is_empty() {
            let paths =
                changes.iter().map(|change| project.store.paths(change)).collect::<Result<Vec<_>, _>>()?;
            if !paths.iter().flatten().any(|it| only.iter().any(|chosen| chosen.holds(&it.path))) {
                continue;
            }
            is_touched = true;
        }
        let plan = project.store.plan_undo(policy, UndoRequest { changes: &changes, only })?;
        // Packing git's objects anew is nothing that a person means to take back.
        let is_archive = |path: &TreePath| GitPath::of(path).is_some_and(|git| git.role == GitRole::Archive);
        let mut paths = plan.steps.iter().map(|it| &it.path).chain(plan.left.iter().map(|it| &it.path));
        if is_given || !paths.all(is_archive) {
            return Ok(Some((changes, plan)));
        }
    }
    ensure_sound_from(0)?;
    let names: Vec<String> = only.iter().map(|path| format!("`{path}`")).collect();
    ensure!(is_touched, "no change that could be undone touches {}", names.join(" or "));
    Ok(None)
}

fn preview(changes: &[&Change], plan: &UndoPlan, limit: usize) -> Result<()> {
    let palette = output::palette(&std::io::stdout());
    let heading =
        |change: &&Change| format!("Undo {}", render_change(change, &[], 0, SystemClock.now(), palette));
    let headings: String = changes.iter().rev().map(heading).collect();
    Ok(output::print(
        &(headings + &render_steps(&plan.steps, limit, palette) + &render_left(&plan.left, limit, palette)),
    )?)
}

fn is_confirmed() -> Result<bool> {
    ensure!(
        std::io::stdin().is_terminal(),
        "nothing was changed: there is no terminal to ask on, so add --yes"
    );
    output::note("Go ahead? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

fn report(project: &Project, changes: &[&Change], undone: &Undone, plan: &UndoPlan) -> Result<ExitCode> {
    let is_news = |left: &&Left| plan.left.binary_search_by(|known| known.path.cmp(&left.path)).is_err();
    let news: Vec<_> = undone.left.iter().filter(is_news).cloned().collect();
    output::print(&render_left(&news, USUAL_LINES, output::palette(&std::io::stdout())))?;
    let done = counted(undone.steps.len() as u64, "path");
    let left =
        if undone.left.is_empty() { String::new() } else { format!(", and left {}", undone.left.len()) };
    let way_back =
        undone.id.map(|id| format!(" To take this back, run: sayso undo {id}")).unwrap_or_default();
    output::print(&format!("Put back {done}{left}.{way_back}\n"))?;
    if let ([change], false) = (changes, undone.left.is_empty()) {
        let how_far = if undone.id.is_some() { "only partly" } else { "not" };
        output::print(&format!(
            "Change {0} is {how_far} undone. To try it again, run: sayso undo {0}\n",
            change.id
        ))?;
        if let Some(earlier) = project.history.not_undone().find(|other| other.id < change.id) {
            output::print(&format!("To go further back, run: sayso undo {}\n", earlier.id))?;
        }
    }
    Ok(ExitCode::from(u8::from(!undone.left.is_empty())))
}
