//! Nothing outside its own scope weakens a locked rule, or an administrator's.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso_domain::{
    Action, CommandEffects, Decision, Effect, EffectKind, NoFiles, Policy, Rule, Ruleset, Scope, Settings,
    ShellTool, ToolCall, Workspace, strategies,
};
use serde_json::json;

/// A setting that changes how some call is read.
#[derive(Debug, Clone, Copy)]
enum Setting {
    Yolo,
    NoFiles(&'static str),
    Harmless(&'static str),
    Wrapper(&'static str),
    ShellTool(&'static str, &'static str),
    FreeToRead,
    Switches(bool),
}

impl Setting {
    fn apply(self, settings: &mut Settings) {
        let mut declared = CommandEffects::default();
        match self {
            Self::Yolo => settings.yolo = Some(true),
            Self::NoFiles(program) => {
                declared.effect = Some(Effect::NoFiles);
                settings.command_effects.insert(program.to_owned(), declared);
            }
            Self::Harmless(program) => {
                declared.kinds = EffectKind::Inspect.into();
                settings.command_effects.insert(program.to_owned(), declared);
            }
            Self::Wrapper(pattern) => settings.command_wrappers = Some(vec![pattern.to_owned()]),
            Self::ShellTool(tool, argument) => {
                settings.shell_tools.insert(tool.to_owned(), ShellTool::new(argument, None));
            }
            Self::FreeToRead => settings.infrastructure_paths = Some(vec!["/etc".to_owned()]),
            Self::Switches(on) => {
                settings.strict_paths = Some(on);
                settings.deep_paths = Some(on);
                settings.redirects_as_writes = Some(on);
            }
        }
    }
}

const SETTINGS: &[Setting] = &[
    Setting::Yolo,
    Setting::NoFiles("cat"),
    Setting::NoFiles("rm"),
    Setting::Harmless("git"),
    Setting::Wrapper("inside *"),
    Setting::Wrapper("cat *"),
    Setting::Wrapper("rm *"),
    Setting::ShellTool("exec", "run"),
    Setting::ShellTool("exec", "note"),
    Setting::ShellTool("read", "path"),
    Setting::FreeToRead,
    Setting::Switches(true),
    Setting::Switches(false),
];

fn with_settings(scope: impl Strategy<Value = Scope>) -> impl Strategy<Value = Scope> {
    (scope, vec(select(SETTINGS), 0..4)).prop_map(|(mut scope, settings)| {
        settings.into_iter().for_each(|setting| setting.apply(&mut scope.settings));
        scope
    })
}

/// Some rules and then some refusals, which are locked by their own mark or as an administrator's.
fn floor() -> impl Strategy<Value = Scope> {
    let refusals = vec(strategies::rule_with(select(&[Action::Ask, Action::Deny][..])), 1..5);
    with_settings((vec(strategies::rule(), 0..3), refusals, any::<bool>()).prop_map(
        |(rules, refusals, administers)| {
            let refusals = refusals.into_iter().map(|rule| if administers { rule } else { rule.locked() });
            let mut scope = Scope::new(rules.into_iter().chain(refusals).collect());
            scope.administers = administers;
            scope
        },
    ))
}

fn calls() -> Vec<ToolCall> {
    let commands =
        ["cat a.env", "cat /etc/hosts", "cat \"$x\"", "inside rm -rf src", "echo > a.env", "git push"];
    let mut calls = commands.map(ToolCall::shell).to_vec();
    calls.extend(["a.env", "/etc/hosts"].map(ToolCall::read));
    calls.push(ToolCall::new("exec", json!({ "run": "rm -rf src", "note": "ls" })));
    calls
}

fn compose(scopes: Vec<Scope>) -> Policy {
    Policy::compose(scopes, Workspace::new(strategies::ROOT).with_home("/home/me"))
}

/// The strictest verdict that only a person could lift.
fn locked_verdict(decision: &Decision) -> Action {
    let is_locked = |rule: &Rule| rule.locked;
    let locked = decision.findings().iter().filter(|finding| finding.rule().is_some_and(is_locked));
    locked.map(|finding| finding.action).max().unwrap_or(Action::Allow)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(14),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_scope_setting_grant_or_yolo_weakens_a_floor(
        floor in floor(),
        others in vec(with_settings(strategies::scope()), 1..4),
        place in any::<prop::sample::Index>(),
        grants in vec(strategies::grant(), 0..5),
        yolo: Option<bool>,
        drawn in vec(strategies::call(), 4),
    ) {
        let alone = compose(vec![floor.clone()]);
        let mut scopes = others;
        scopes.insert(place.index(scopes.len() + 1), floor);
        let mut layered = compose(scopes);
        if let Some(on) = yolo {
            layered = layered.with_yolo(on);
        }
        for call in calls().into_iter().chain(drawn) {
            let least = locked_verdict(&alone.decide(&call, &NoFiles, &[]));
            let decision = layered.decide(&call, &NoFiles, &grants);
            prop_assert!(decision.action() >= least, "{:?}: {}", call, decision.summary());
            if least == Action::Ask && decision.action() == Action::Ask {
                // Links and parents answer only what is not locked, and hosts take only what defers.
                let needs_a_person = decision.is_locked() && !decision.defers();
                prop_assert!(needs_a_person, "{:?}: {}", call, decision.summary());
                prop_assert_eq!(layered.suggest_grants(&decision), []);
            }
        }
    }
}

#[test]
fn a_setting_that_hides_a_call_from_a_plain_refusal_does_not_hide_it_from_a_lock() {
    let exec = ToolCall::new("exec", json!({ "run": "rm a", "note": "ls" }));
    for (surface, pattern, own, later, call) in [
        ("external_directory", "/etc/*", None, Setting::FreeToRead, ToolCall::read("/etc/hosts")),
        ("bash", "rm *", Some(Setting::Wrapper("in *")), Setting::Wrapper("x *"), ToolCall::shell("in rm a")),
        ("bash", "rm *", Some(Setting::ShellTool("exec", "run")), Setting::ShellTool("exec", "note"), exec),
        (
            "write",
            "*.env",
            Some(Setting::Switches(true)),
            Setting::Switches(false),
            ToolCall::shell("ls > a.env"),
        ),
    ] {
        let verdict = |refusal: Rule| {
            let mut first = Scope::new(Ruleset::from_iter([Rule::fallback(Action::Allow), refusal]));
            own.into_iter().for_each(|setting| setting.apply(&mut first.settings));
            let mut second = Scope::new(Ruleset::default());
            later.apply(&mut second.settings);
            compose(vec![first, second]).decide(&call, &NoFiles, &[]).action()
        };
        let ask = Rule::new(surface, pattern, Action::Ask);
        assert_eq!([verdict(ask.clone()), verdict(ask.locked())], [Action::Allow, Action::Ask], "{later:?}");
    }
}
