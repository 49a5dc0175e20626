//! Huge and hostile commands get the right answer, on a small stack too.

mod payloads;

use sayso_domain::{Action, Decision, NoFiles, Policy, Rule, Ruleset, Scope, ToolCall, Workspace};

use crate::support::scratch::Scratch;

/// Decides on a 1 MiB stack, with everything allowed but `rm` and one more pattern.
fn decide(command: &str, denied: &str, yolo: bool) -> Decision {
    let rules = Ruleset::from_iter([
        Rule::new("*", "*", Action::Allow),
        Rule::new("bash", "rm *", Action::Deny),
        Rule::new("bash", denied, Action::Deny),
    ]);
    let policy = Policy::compose(vec![Scope::new(rules)], Workspace::new("/project")).with_yolo(yolo);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        let decide = || policy.decide(&ToolCall::shell(command), &NoFiles, &[]);
        thread.spawn_scoped(scope, decide).unwrap().join().unwrap()
    })
}

fn verdict(command: &str) -> Action {
    let decision = decide(command, "shred *", false);
    assert_eq!(decision.error(), None, "{command:.80}");
    decision.action()
}

fn assert_refused(command: &str, limit: &str) {
    let decision = decide(command, "shred *", true);
    assert_eq!(decision.action(), Action::Deny, "{command:.80}");
    assert!(decision.error().is_some_and(|why| why.contains(limit)), "{command:.80}: {:?}", decision.error());
}

fn nest((open, close): (&str, &str), depth: usize, inner: &str) -> String {
    [&open.repeat(depth), inner, &close.repeat(depth)].concat()
}

/// Each adds one level around a command.
const LEVELS: [(&str, &str); 12] = [
    ("echo $(", ")"),
    ("echo \"$(", ")\""),
    ("cat <(", ")"),
    ("( ", " )"),
    ("{ ", "; }"),
    ("if true; then ", "; fi"),
    ("while true; do ", "; done"),
    ("case a in a) ", ";; esac"),
    ("eval ", ""),
    ("env ", ""),
    ("timeout 5 ", ""),
    ("xargs -I{} ", ""),
];

#[test]
fn reads_to_the_nesting_limit() {
    for level in LEVELS {
        assert_eq!(verdict(&nest(level, 31, "ls")), Action::Allow, "{level:?}");
        assert_eq!(verdict(&nest(level, 31, "rm a")), Action::Deny, "{level:?}");
    }
}

#[test]
fn refuses_deeper_nesting_even_under_yolo() {
    let in_words = [("${a:-", "}"), ("${a[", "]}"), ("$((", "))"), ("f() ", ""), ("coproc ", "")];
    for level in LEVELS.into_iter().chain(in_words) {
        assert_refused(&nest(level, 40, "ls"), "nesting limit of 32");
    }
    assert_refused(&nest(LEVELS[0], 10_000, "ls"), "nesting limit of 32");
}

#[test]
fn refuses_what_is_past_a_size_limit_even_under_yolo() {
    assert_refused(&format!("echo {}", "a".repeat(4 << 20)), "limit of 4 MiB");
    assert_refused(&"a ".repeat(200_001), "200000 words");
    assert_refused(&format!("echo {}", "{1..9999} ".repeat(1000)), "expansion limit");
    let wrapped = format!("{}bash -c '{}' {};", "env ".repeat(25), "ls;".repeat(1300), "a ".repeat(200));
    assert_refused(&wrapped.repeat(20), "expansion limit");
    let doubling: String = (0..25).map(|n| format!("f{n}() {{ f{0}; f{0}; }}; ", n + 1)).collect();
    assert_refused(&format!("{doubling} f0 {}", "a".repeat(1000)), "expansion limit");
}

#[test]
fn reads_past_a_3_mib_heredoc() {
    let body = "some text with a $variable and 'a quote, as in a generated source file\n".repeat(45_000);
    assert!(body.len() > 3 << 20);
    for delimiter in ["END", "'END'"] {
        assert_eq!(verdict(&format!("cat > out <<{delimiter}\n{body}END\nls")), Action::Allow);
        assert_eq!(verdict(&format!("cat > out <<{delimiter}\n{body}END\nrm a")), Action::Deny);
    }
}

#[test]
fn reads_10_000_chained_commands() {
    for link in ["ls a && ", "ls a; ", "ls a | ", "x=1\n"] {
        assert_eq!(verdict(&(link.repeat(10_000) + "ls")), Action::Allow, "{link}");
        assert_eq!(verdict(&(link.repeat(10_000) + "rm a")), Action::Deny, "{link}");
    }
}

#[test]
fn asks_about_an_expansion_past_10_000_words() {
    assert_eq!(verdict("echo {1..10000}"), Action::Allow);
    for word in ["{1..10001}", "{1..999999999}", "{1..999}{1..999}", &"{a,b}".repeat(40)] {
        assert_eq!(verdict(&format!("echo {word}")), Action::Ask, "{word}");
        assert_eq!(verdict(&format!("rm {word}")), Action::Deny, "{word}");
    }
}

#[test]
fn many_variables_in_one_command_are_not_a_million_readings() {
    let each = |write: fn(usize) -> String| (0..40).map(write).collect::<String>();
    let defaults = each(|n| format!("port: ${{PORT{n}:-80}}\n"));
    assert_eq!(verdict(&format!("cat > out <<END\n{defaults}END")), Action::Allow);
    let (assignments, uses) = (each(|n| format!("v{n}=a; ")), each(|n| format!("$v{n} ")));
    assert_eq!(verdict(&format!("{assignments} source env.sh; echo {uses}")), Action::Allow);
}

#[test]
fn matches_a_pattern_of_50_stars() {
    let pattern = format!("echo {}b", "*a".repeat(50));
    let command = format!("echo {}", "a".repeat(100_000));
    assert_eq!(decide(&command, &pattern, false).action(), Action::Allow);
    assert_eq!(decide(&format!("{command}b"), &pattern, false).action(), Action::Deny);
}

#[test]
fn a_batch_goes_on_after_a_command_past_a_limit() {
    let scratch = Scratch::with_policy(r#"{"yoloMode": true}"#);
    let (deep, long) = (nest(LEVELS[0], 10_000, "ls"), "a".repeat(5 << 20));
    assert_eq!(scratch.verdicts(&[], &[&deep, &long, "ls"]), ["deny", "deny", "allow"]);
}

#[test]
fn the_globs_of_one_call_share_a_limit() {
    let policy = Policy::compose(
        vec![Ruleset::from_iter([Rule::fallback(Action::Allow)]).into()],
        Workspace::new("/project"),
    );
    let search = |n| ToolCall::new("grep", serde_json::json!({ "glob": format!("a{n}{{1..9999}}") }));
    let decision = policy.decide_all(&(0..300).map(search).collect::<Vec<_>>(), &NoFiles, &[]);
    assert_eq!(decision.action(), Action::Ask);
    assert!(decision.accesses().len() < 25_000);
}

#[test]
fn more_listings_than_can_be_followed_are_not_read_unasked() {
    let commands = [3, 300].map(|count| "find a | ".repeat(count) + "xargs cat");
    let commands = commands.each_ref().map(String::as_str);
    assert_eq!(Scratch::new().verdicts(&["--preset", "standard"], &commands), ["allow", "ask"]);
}
