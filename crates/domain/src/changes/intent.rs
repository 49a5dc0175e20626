//! What a call may write, as far as its text tells.

use crate::model::access::{Certainty, Standing, Target, UNKNOWN};
use crate::model::call::ToolCall;
use crate::model::decision::Decision;
use crate::model::effect::{EffectKind, EffectSet};
use crate::model::surface;
use crate::policy::Policy;
use crate::text::secrets::mask_secrets;

/// The tools that write no file but those that they name. A subagent's calls are recorded one by one.
const PLAIN_TOOLS: [&str; 11] = [
    "edit",
    "find",
    "grep",
    "ls",
    surface::NETWORK,
    "read",
    surface::SKILL,
    surface::TASK,
    surface::WEBFETCH,
    "websearch",
    "write",
];

/// Others discard what no snapshot holds, such as a volume or a database.
const DISCARDS_FILES: [&str; 5] = ["find", "git", "rm", "shred", "truncate"];

/// Git's subcommands that rewrite its logs, or delete folders which may lie anywhere.
const BEYOND_UNDO: [&str; 2] = ["reflog", "worktree"];

const LONGEST_TEXT: usize = 300;

/// What has to be scanned before and after a call, and what its history says of it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Intent {
    /// The tool.
    pub tool: String,
    /// The command's first line, or the files. It holds no secret that can be recognised.
    pub text: String,
    /// The absolute paths that it says it writes.
    pub named: Vec<String>,
    /// Whether it may write others too.
    pub writes_anywhere: bool,
    /// Whether it only records work in version control, and so loses none.
    pub only_records: bool,
    /// Whether it runs code, whose effects its text does not show.
    pub runs_code: bool,
    /// Whether all that it throws away is in the project's files or in git.
    pub discards_files: bool,
    /// Whether a host is asking its user about it. Most hosts never say that the answer was no.
    pub awaits_answer: bool,
}

impl Intent {
    /// The intent of a command that may do anything.
    pub fn of_script(command: &str) -> Self {
        let (tool, text) = (surface::BASH.to_owned(), first_line(command));
        Self { tool, text, writes_anywhere: true, runs_code: true, ..Self::default() }
    }

    /// The intent of `calls`, which run together and got `decision`. It is `None` if they only look.
    pub fn of(calls: &[ToolCall], decision: &Decision, policy: &Policy) -> Option<Self> {
        let is_opaque = |call: &ToolCall| {
            !PLAIN_TOOLS.contains(&call.tool.as_str())
                && !policy.settings().tool_paths.contains_key(&call.tool)
                && policy.command_of(call).is_none()
        };
        let mut is_unknown = calls.iter().any(is_opaque);
        let mut effects = EffectSet::EMPTY;
        let mut named = Vec::new();
        let mut shown = Vec::new();
        let mut discards_elsewhere = false;
        for (access, assessment) in decision.assessed() {
            match &access.target {
                Target::Command(command) => {
                    effects |= assessment.at_most();
                    let program = command.words.first().map_or("", |word| word.value.as_str());
                    discards_elsewhere |= assessment.at_most().contains(EffectKind::Discard)
                        && !DISCARDS_FILES
                            .contains(&policy.workspace().platform.program_name(program).as_ref());
                    discards_elsewhere |=
                        program == "git" && command.words.iter().any(|it| BEYOND_UNDO.contains(&&*it.value));
                    is_unknown |= command.standing != Standing::Incidental
                        && (assessment.is_open || assessment.at_most().is_empty());
                }
                Target::Unreadable { .. } => is_unknown = true,
                Target::Path(path) if path.direction.writes() && path.resolved.contains(UNKNOWN) => {
                    effects |= EffectKind::Edit;
                    discards_elsewhere = true;
                }
                Target::Path(path) if path.direction.writes() && path.certainty == Certainty::Sure => {
                    discards_elsewhere |= path.outside;
                    named.push(path.resolved.clone());
                    shown.push(access.subject());
                }
                _ => {}
            }
        }
        let effects = effects.without(EffectKind::Inspect);
        let writes_anywhere = is_unknown || !effects.is_empty();
        let call = calls.first().filter(|_| writes_anywhere || !named.is_empty())?;
        shown.dedup();
        let files = || format!("{} {}", call.tool, shown.join(" "));
        let code = [EffectKind::Build, EffectKind::Execute, EffectKind::Install];
        Some(Self {
            tool: call.tool.clone(),
            text: first_line(&policy.command_of(call).map_or_else(files, str::to_owned)),
            named,
            awaits_answer: false,
            discards_files: effects.contains(EffectKind::Discard) && !discards_elsewhere && !is_unknown,
            writes_anywhere,
            only_records: !is_unknown && effects == EffectSet::of(EffectKind::Record),
            runs_code: is_unknown || code.into_iter().any(|effect| effects.contains(effect)),
        })
    }
}

/// The later lines may be a heredoc's body, which is a file's content.
fn first_line(text: &str) -> String {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let line = mask_secrets(lines.next().unwrap_or_default());
    let is_cut = lines.next().is_some() || line.chars().nth(LONGEST_TEXT).is_some();
    format!("{line:.LONGEST_TEXT$}{}", if is_cut { " …" } else { "" })
}
