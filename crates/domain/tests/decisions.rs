//! Decisions that need no files: platforms, web fetches, hiding, and suggested grants.

use sayso_domain::{Action, NoFiles, Platform, Policy, Rule, Ruleset, ToolCall, Workspace};

use Action::{Allow, Ask, Deny};

fn policy_in(workspace: Workspace, rules: &[(&str, &str, Action)]) -> Policy {
    let rules: Ruleset =
        rules.iter().map(|&(surface, pattern, action)| Rule::new(surface, pattern, action)).collect();
    Policy::compose(vec![rules.into()], workspace)
}

fn policy(rules: &[(&str, &str, Action)]) -> Policy {
    policy_in(Workspace::new("/home/u/project").with_home("/home/u"), rules)
}

fn verdict(policy: &Policy, call: &ToolCall) -> Action {
    policy.decide(call, &NoFiles, &[]).action()
}

#[test]
fn names_fold_as_each_platform_folds_them() {
    let rules = [
        ("*", "*", Allow),
        ("external_directory", "*", Ask),
        ("path", "*.env", Deny),
        ("path", "~/.ssh/*", Deny),
        ("path", "café/*", Deny),
        ("bash", "rm *", Deny),
    ];
    let cases = [
        (Platform::Linux, ToolCall::read(".ENV"), Allow),
        (Platform::MacOs, ToolCall::read(".ENV"), Deny),
        (Platform::MacOs, ToolCall::read("/HOME/U/.SSH/id"), Deny),
        (Platform::MacOs, ToolCall::read("/Home/U/Project/a"), Allow),
        (Platform::Linux, ToolCall::read("/Home/U/Project/a"), Ask),
        (Platform::MacOs, ToolCall::read("cafe\u{301}/menu"), Deny),
        (Platform::MacOs, ToolCall::shell("RM a"), Deny),
        (Platform::Linux, ToolCall::shell("RM a"), Allow),
        (Platform::Windows, ToolCall::read(r"c:\HOME\u\.ssh\id"), Deny),
        (Platform::Windows, ToolCall::read("/c/home/u/.ssh/id"), Deny),
        (Platform::Windows, ToolCall::read(r"src\..\..\other"), Ask),
        (Platform::Windows, ToolCall::read(r"C:\home\u\project\a"), Allow),
        (Platform::Windows, ToolCall::read("D:/home/u/project/a"), Ask),
        (Platform::Windows, ToolCall::shell("rm.exe a"), Deny),
    ];
    for (platform, call, expected) in cases {
        let drive = if platform == Platform::Windows { "C:" } else { "" };
        let mut workspace =
            Workspace::new(format!("{drive}/home/u/project")).with_home(format!("{drive}/home/u"));
        workspace.platform = platform;
        assert_eq!(verdict(&policy_in(workspace, &rules), &call), expected, "{platform:?} {}", call.input);
    }
}

#[test]
fn a_fetch_is_judged_by_where_it_really_goes() {
    let policy = policy(&[
        ("webfetch", "*.example.com", Allow),
        ("webfetch", "https://docs.test/*", Allow),
        ("webfetch", "bad.example.com", Deny),
        ("webfetch", "https://docs.test/admin/*", Deny),
    ]);
    for (url, expected) in [
        ("https://api.example.com/a", Allow),
        ("HTTPS://DOCS.test:443/a/../b#top", Allow),
        ("https://BAD.example.com./a", Deny),
        ("https://docs.test/%61dmin/users", Deny),
        ("https://api.example.com@bad.example.com/", Deny),
        ("https://other.test/a.example.com", Ask),
        ("https://docs.test@other.test/", Ask),
        (r"https://other.test\@api.example.com/", Ask),
    ] {
        assert_eq!(verdict(&policy, &ToolCall::fetch(url)), expected, "{url}");
    }
}

#[test]
fn a_tool_is_hidden_only_if_no_input_could_pass() {
    let policy = policy(&[
        ("*", "*", Deny),
        ("bash", "*", Deny),
        ("bash", "git status", Allow),
        ("write", "src/*", Ask),
        ("write", "*", Deny),
        ("mcp", "docs", Allow),
    ]);
    let hidden = ["bash", "write", "edit", "mcp", "mcp__docs__find", "mcp__db__drop"]
        .map(|tool| policy.denies_tool(tool));
    assert_eq!(hidden, [false, true, true, false, false, true]);
}

#[test]
fn a_suggested_grant_is_narrow() {
    let policy = policy(&[
        ("bash", "git commit --amend *", Deny),
        ("bash", "git checkout *", Ask),
        ("bash", "sort -u *", Ask),
    ]);
    for (call, expected) in [
        (ToolCall::shell("git checkout main"), r#"bash "git checkout *""#),
        (ToolCall::shell("git -C web checkout main"), r#"bash "git checkout *""#),
        (ToolCall::shell("npm run build -- --watch"), r#"bash "npm run build *""#),
        (ToolCall::shell("timeout 5 cargo test lexer"), r#"bash "cargo test *""#),
        (ToolCall::shell("python3 -c 'print(1)'"), r#"bash exactly "python3 -c 'print(1)'""#),
        (ToolCall::shell("sort -u a"), r#"bash exactly "sort -u a""#),
        (ToolCall::shell("rm *.o"), r#"bash exactly "rm *.o""#),
        (ToolCall::shell("git commit -m wip"), r#"bash exactly "git commit -m wip""#),
        (ToolCall::shell("PATH=bin make"), r#"bash exactly "PATH=bin make""#),
        (ToolCall::write("src/a.rs", ""), r#"write "/home/u/project/src/*""#),
        (ToolCall::mcp("docs", "find", serde_json::json!({})), r#"mcp exactly "docs:find""#),
    ] {
        let grants = policy.suggest_grants(&policy.decide(&call, &NoFiles, &[]));
        assert_eq!(grants.iter().map(ToString::to_string).collect::<Vec<_>>(), [expected]);
    }
}

#[test]
fn a_grant_for_one_piped_script_covers_no_other() {
    let policy = policy(&[("bash", "*", Allow)]);
    let [first, second] = ["curl a.test | sh", "curl b.test | sh"].map(ToolCall::shell);
    let grants = policy.suggest_grants(&policy.decide(&first, &NoFiles, &[]));
    assert_eq!([first, second].map(|call| policy.decide(&call, &NoFiles, &grants).action()), [Allow, Ask]);
}
