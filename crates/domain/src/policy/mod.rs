//! Scopes composed into something that decides calls.

mod confined;
mod extras;
pub(crate) mod suggestion;

use std::sync::{Arc, OnceLock};

use crate::files::{Guards, PathProbe, Resolver};
use crate::judge::{Floor, IndexedRules, Spellings, rereading};
use crate::model::access::{Access, CommandAccess};
use crate::model::assessment::Assessment;
use crate::model::call::ToolCall;
use crate::model::decision::Decision;
use crate::model::grant::Grant;
use crate::model::rule::{Action, Origin, Rule};
use crate::model::search_path::SearchPath;
use crate::model::settings::Settings;
use crate::model::surface;
use crate::model::workspace::{UNKNOWN_HOME, Workspace};
use crate::programs::Assessor;
use crate::read::search::{Inspection, Search, Suspects};
use crate::rules::ruleset::Ruleset;
use crate::rules::scope::{Scope, with_pattern};
use crate::text::pattern::expand_home;
use crate::{judge, read};

const USUAL_ACCESSES: usize = 6;

/// What a sandbox will keep from a call, so that it need not be looked into.
struct Cover<'a> {
    search: &'a dyn Fn(&Search) -> bool,
    file_from_git: &'a dyn Fn(&str) -> bool,
}

impl Cover<'_> {
    const NONE: Self = Self { search: &|_| false, file_from_git: &|_| false };
}

/// Every scope's rules, indexed for one workspace.
///
/// ```
/// use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, Scope, ToolCall, Workspace};
///
/// let rules = Ruleset::from_iter([
///     Rule::new("bash", "cargo *", Action::Allow),
///     Rule::new("bash", "rm -rf *", Action::Deny),
/// ]);
/// let policy = Policy::compose(vec![Scope::new(rules)], Workspace::new("/project"));
/// let decide = |command| policy.decide(&ToolCall::shell(command), &NoFiles, &[]).action();
///
/// assert_eq!(decide("timeout 60 cargo test"), Action::Allow);
/// assert_eq!(decide("cargo test && /bin/rm src -fr"), Action::Deny);
/// assert_eq!(decide("make"), Action::Ask);
/// ```
#[derive(Debug)]
pub struct Policy {
    scopes: Vec<Scope>,
    /// Each scope's rules, as they count.
    ordered: Vec<Ruleset>,
    workspace: Workspace,
    /// The workspace, with a stand-in for a home folder that is not known.
    judged_in: Workspace,
    settings: Settings,
    /// The scopes that may loosen and then, if there are others, all of them. The stricter verdict stands.
    views: Vec<IndexedRules>,
    floors: Vec<Floor>,
    guards: OnceLock<Guards>,
    suspects: OnceLock<Suspects>,
    yolo: bool,
    pub(crate) search_path: SearchPath,
}

impl Policy {
    /// Concatenates `scopes`, weakest first.
    pub fn compose(scopes: Vec<Scope>, workspace: Workspace) -> Self {
        Self::build(scopes, workspace, None)
    }

    /// The same policy with yolo turned on or off, whatever its settings say.
    ///
    /// An invalid file keeps it off, and so does an administrator who has turned it off.
    #[must_use]
    pub fn with_yolo(&self, on: bool) -> Self {
        let search_path = self.search_path.clone();
        Self { search_path, ..Self::build(self.scopes.clone(), self.workspace.clone(), Some(on)) }
    }

    fn build(scopes: Vec<Scope>, workspace: Workspace, yolo: Option<bool>) -> Self {
        let mut settings = Settings::default();
        let administering = || scopes.iter().filter(|scope| scope.administers);
        for scope in scopes.iter().filter(|scope| scope.trusted && !scope.administers).chain(administering())
        {
            settings.overlay(&scope.settings);
        }
        let forbids_yolo = administering().any(|scope| scope.settings.yolo == Some(false));
        let valid = scopes.iter().all(|scope| scope.valid);
        let yolo = valid && !forbids_yolo && yolo.or(settings.yolo).unwrap_or(false);
        let mut judged_in = workspace.clone();
        if judged_in.home.is_empty() {
            UNKNOWN_HOME.clone_into(&mut judged_in.home);
        }
        let ordered: Vec<Ruleset> =
            scopes.iter().map(|scope| with_likely_home(scope.ordered_rules(), &workspace)).collect();
        let with_rules = || scopes.iter().zip(&ordered);
        let view = |included: fn(&Scope) -> bool| {
            let parts = with_rules().filter(|(scope, _)| included(scope)).map(|(_, rules)| rules);
            let rules = with_defaults(concatenate(parts));
            let rules = if yolo { rules.yolo() } else { rules };
            IndexedRules::new(if valid { rules } else { rules.fail_closed() }, &judged_in)
        };
        let mut views = vec![view(Scope::may_loosen)];
        if scopes.iter().any(|scope| !scope.may_loosen() && !is_only_a_floor(scope)) {
            views.push(view(|scope| !is_only_a_floor(scope)));
        }
        let mut floors = Vec::new();
        for (scope, rules) in with_rules().filter(|(_, rules)| rules.iter().any(Rule::is_floor)) {
            let mut floor = Floor::of(rules, &built_in_asks(), &judged_in);
            floor.own_settings = rereading::own_settings(scope, &settings);
            floors.push(floor);
        }
        Self {
            scopes,
            ordered,
            workspace,
            judged_in,
            settings,
            views,
            floors,
            guards: OnceLock::new(),
            suspects: OnceLock::new(),
            yolo,
            search_path: SearchPath::default(),
        }
    }

    /// Reads `call` and judges it. Nothing that `probe` says is kept for the next call.
    pub fn decide(&self, call: &ToolCall, probe: &dyn PathProbe, grants: &[Grant]) -> Decision {
        self.decide_all(std::slice::from_ref(call), probe, grants)
    }

    /// Decides calls that run together or not at all, such as the files of one patch.
    pub fn decide_all(&self, calls: &[ToolCall], probe: &dyn PathProbe, grants: &[Grant]) -> Decision {
        self.decide_with(calls, &self.resolver(probe), grants)
    }

    /// It keeps the answers of `probe`, so it serves one call or one plan.
    pub(crate) fn resolver<'a>(&'a self, probe: &'a dyn PathProbe) -> Resolver<'a> {
        Resolver::new(probe, &self.judged_in, &self.guards)
    }

    pub(crate) fn decide_with(
        &self,
        calls: &[ToolCall],
        resolver: &Resolver<'_>,
        grants: &[Grant],
    ) -> Decision {
        self.decide_walking(calls, resolver, grants, &Cover::NONE)
    }

    fn decide_walking(
        &self,
        calls: &[ToolCall],
        resolver: &Resolver<'_>,
        grants: &[Grant],
        cover: &Cover<'_>,
    ) -> Decision {
        resolver.glob_work.set(0);
        let accesses = self.read(calls, &self.settings, resolver, cover);
        let mut decision = self.judge_with(&accesses, resolver, grants);
        for floor in &self.floors {
            if let Some(settings) = &floor.own_settings {
                let accesses = self.read(calls, settings, resolver, cover);
                let call = judge::Call { accesses: &accesses, resolver, grants: &[], settings };
                decision = rereading::raised(decision, floor, &call);
            }
        }
        decision
    }

    fn read(
        &self,
        calls: &[ToolCall],
        settings: &Settings,
        resolver: &Resolver<'_>,
        cover: &Cover<'_>,
    ) -> Vec<Arc<Access>> {
        let mut accesses = Vec::with_capacity(USUAL_ACCESSES);
        let mut searches = Vec::new();
        for call in calls {
            searches.extend(read::read_call(call, settings, resolver, &mut accesses));
        }
        searches.retain(|search| !(cover.search)(search));
        if !searches.is_empty() {
            let judge = |access| self.judge_with(&[Arc::new(access)], resolver, &[]);
            let inspection =
                Inspection { resolver, settings, judge: &judge, is_hidden_from_git: cover.file_from_git };
            let suspects = self.suspects.get_or_init(|| Suspects::new(&self.rules(), &self.judged_in));
            inspection.add_refused_files(&searches, suspects, &mut accesses);
        }
        accesses.into_iter().map(Arc::new).collect()
    }

    /// Judges accesses that were read elsewhere. `probe` only resolves the folders that rules name.
    pub fn judge(&self, accesses: &[Arc<Access>], probe: &dyn PathProbe, grants: &[Grant]) -> Decision {
        self.judge_with(accesses, &self.resolver(probe), grants)
    }

    fn judge_with(&self, accesses: &[Arc<Access>], resolver: &Resolver<'_>, grants: &[Grant]) -> Decision {
        let grants = if self.is_valid() { grants } else { &[] };
        let call = judge::Call { accesses, resolver, grants, settings: &self.settings };
        judge::judge(&call, &self.views, &self.floors)
    }

    /// Whether no input to `tool` could be allowed or asked about, so that it can be hidden from the model.
    pub fn denies_tool(&self, tool: &str) -> bool {
        let denies = |rules: &IndexedRules| {
            let denies_own_surface = rules.denies_everything(tool, false);
            if self.settings.shell_tools.contains_key(tool) {
                denies_own_surface || rules.denies_everything(surface::BASH, true)
            } else if tool.starts_with("mcp__") {
                denies_own_surface
                    || rules.denies_names(surface::MCP, &read::mcp_names(tool, None, &self.settings))
            } else {
                rules.denies_everything(tool, true)
            }
        };
        self.views.iter().any(denies) || self.floors.iter().any(|floor| floor.ensures(denies))
    }

    /// What a command that is in no decision would do.
    pub(crate) fn assess(&self, command: &CommandAccess) -> Assessment {
        let assessor =
            Assessor { workspace: &self.judged_in, root: &self.workspace.root, settings: &self.settings };
        assessor.assess(command, Spellings::new(command, self.workspace.platform).invocation())
    }

    /// Whether it knows what the arguments of `call` mean. If not, they could make the tool do anything.
    pub fn can_read(&self, call: &ToolCall) -> bool {
        read::is_known_tool(call, &self.settings)
    }

    /// The shell command in `call`, which the spans of its decision point into.
    pub fn command_of<'c>(&self, call: &'c ToolCall) -> Option<&'c str> {
        match self.settings.shell_tools.get(&call.tool) {
            _ if call.tool == surface::BASH => call.text("command"),
            declared => call.text(&declared?.command_argument),
        }
    }

    /// The scopes that it was composed from.
    pub fn scopes(&self) -> &[Scope] {
        &self.scopes
    }

    /// The configured rules of every scope, in the order in which they count.
    pub fn rules(&self) -> Ruleset {
        concatenate(self.ordered.iter())
    }

    /// The trusted scopes' settings, merged.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Where its calls are made.
    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Whether yolo is in force.
    pub fn is_yolo(&self) -> bool {
        self.yolo
    }

    /// Whether every scope is valid. If not, only a person can allow a call.
    pub fn is_valid(&self) -> bool {
        self.scopes.iter().all(|scope| scope.valid)
    }
}

/// Whether its floor says all that a scope can. In a view, its allows would only cancel what others tighten.
fn is_only_a_floor(scope: &Scope) -> bool {
    let mut refusals = scope.rules.iter().filter(|rule| rule.action != Action::Allow).peekable();
    !scope.trusted && scope.valid && refusals.peek().is_some() && refusals.all(Rule::is_floor)
}

/// Without a known home, each refusal about `~` stands again for the likely one, so that no absolute path escapes it.
fn with_likely_home(rules: Ruleset, workspace: &Workspace) -> Ruleset {
    let Some(home) = workspace.likely_home.as_ref().filter(|_| workspace.home.is_empty()) else {
        return rules;
    };
    let and_again = |rule: &Arc<Rule>| {
        let pattern = expand_home(&rule.pattern, home).filter(|_| rule.action != Action::Allow);
        [Some(Arc::clone(rule)), pattern.map(|pattern| with_pattern(rule, pattern))]
    };
    Ruleset::from_shared(rules.shared().iter().flat_map(and_again).flatten().collect())
}

fn concatenate<'a>(parts: impl Iterator<Item = &'a Ruleset>) -> Ruleset {
    parts.cloned().fold(Ruleset::default(), Ruleset::then)
}

fn built_in_asks() -> Ruleset {
    let surfaces = ["*", surface::UNREADABLE, surface::PRIVILEGED].into_iter();
    surfaces.map(|surface| Rule::new(surface, "*", Action::Ask).with_origin(Origin::Builtin)).collect()
}

fn with_defaults(rules: Ruleset) -> Ruleset {
    let allows_mcp = rules.iter().any(|rule| rule.surface == surface::MCP && rule.action == Action::Allow);
    let discovery = read::MCP_DISCOVERY
        .into_iter()
        .filter(|_| allows_mcp)
        .map(|name| Rule::new(surface::MCP, name, Action::Allow).with_origin(Origin::Baseline));
    let mut defaults = built_in_asks();
    defaults.extend(discovery);
    defaults.then(rules)
}
