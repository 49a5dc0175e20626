//! `import`: what the printed policy then decides.

mod forms;

use serde_json::{Value, json};

use crate::support::scratch::{POLICY, Scratch, finish};

/// Imports `content` from its usual place as the global policy, and returns what was not expressed.
fn import(scratch: &Scratch, host: &str, place: &str, content: &str) -> String {
    scratch.write(place, content);
    let ran = scratch.run(&["import", host]);
    assert_eq!(ran.code, 0, "{ran:?}");
    scratch.write(POLICY, &ran.stdout);
    assert_eq!(scratch.run(&["show", "--json"]).json()["valid"], true, "{ran:?}");
    ran.stderr
}

/// Each line is a verdict, a tool and its one argument.
fn assert_verdicts(scratch: &Scratch, table: &str) {
    let rows: Vec<Vec<&str>> =
        table.trim().lines().map(|line| line.trim().splitn(3, ' ').collect()).collect();
    let call = |row: &Vec<&str>| {
        let argument = match row[1] {
            "bash" => "command",
            "webfetch" => "url",
            "task" => "subagent_type",
            _ => "path",
        };
        format!("{}\n", json!({ "tool": row[1], "input": { argument: row.get(2) } }))
    };
    let answers =
        scratch.run_with_input(&["check", "--batch"], rows.iter().map(call).collect::<String>()).json_lines();
    assert_eq!(answers.len(), rows.len());
    for (row, answer) in rows.iter().zip(answers) {
        assert_eq!(answer["decision"], row[0], "{row:?} under {}", scratch.read(POLICY));
    }
}

#[test]
fn claude_rules_keep_their_strictest_wins_meaning() {
    let scratch = Scratch::new();
    scratch.write(
        "home/.claude/settings.json",
        r#"{"permissions": {"deny": ["Bash(git push:*)", "Read(/private/**)"]}}"#,
    );
    let settings = json!({ "permissions": {
        "allow": [
            "Bash(git *)", "Bash(git push origin main)", "Bash(echo *)", "Bash(cat *)", "Bash(find *)",
            "Bash(ls ?)", "Read", "Edit(/src/**)", "Edit(docs/*.md)", "Edit(*.txt)", "Write(notes/**)",
            "WebFetch(domain:*.a.test)", "mcp__docs", "mcp__*",
        ],
        "ask": ["Bash(git commit *)", "Edit(src/generated/**)"],
        "deny": ["Read(.env)", "Read(secrets/**)", "Edit(**/*.lock)", "mcp__docs__erase"],
        "additionalDirectories": ["../lib"],
        "defaultMode": "acceptEdits",
    }});
    let omitted = import(&scratch, "claude", "home/project/.claude/settings.json", &settings.to_string());
    assert_verdicts(
        &scratch,
        "
        allow bash git status
        deny bash git push origin main
        ask bash git commit -m a
        ask bash echo a > README.md
        allow bash echo a > src/a.rs
        ask bash find . -delete
        ask bash ls a
        deny bash cat deep/.env
        deny read deep/secrets/key
        deny read ~/.claude/private/a
        deny write .env
        allow read ../lib/a.rs
        ask read ../other/a.rs
        allow edit src/deep/a.rs
        ask edit deep/src/a.rs
        ask edit src/generated/a.rs
        deny edit src/a.lock
        ask edit docs/deep/a.md
        allow edit deep/a.txt
        ask edit ../lib/a.txt
        ask write notes/a
        allow webfetch https://x.a.test/
        ask webfetch https://b.test/x.a.test
        allow mcp__docs__get
        deny mcp__docs__erase
        ask mcp__other__get",
    );
    for rule in ["Bash(ls ?)", "Edit(docs/*.md)", "Write(notes/**)", "mcp__*", "acceptEdits"] {
        assert!(omitted.contains(rule), "{rule}: {omitted}");
    }
    assert_eq!(scratch.run(&["import", "claude", "--strict"]).code, 1);
}

#[test]
fn a_refusal_that_cannot_be_expressed_holds_back_the_allows() {
    let scratch = Scratch::new();
    let settings = r#"{"permissions": {
        "allow": ["Bash", "Edit", "WebFetch"],
        "deny": ["Bash(run_in_background:true)", "Web*"]
    }}"#;
    import(&scratch, "claude", "home/.claude/settings.json", settings);
    assert_verdicts(&scratch, "ask bash ls\n allow edit a\n deny webfetch https://a.test");

    let rules = "prefix_rule(['git'])\nfor verb in ['push']:\n    prefix_rule(['git', verb], 'forbidden')\n";
    assert!(import(&scratch, "codex", "home/.codex/rules/a.rules", rules).contains("a.rules:2"));
    assert_verdicts(&scratch, "ask bash git push");

    import(
        &scratch,
        "opencode",
        "home/project/opencode.json",
        r#"{"permission": {"*": "allow", "grep": {"*key*": "deny"}, "db_*": "deny"}}"#,
    );
    assert_verdicts(&scratch, "ask grep src\n allow read a\n deny db_get\n deny mcp__db__get");
}

#[test]
fn opencode_rules_keep_their_order() {
    let scratch = Scratch::new();
    let first = r#"{ "permission": { // the last match wins
        "webfetch": "allow", "*": "ask", "list": "allow", "docs_*": "allow", "db_*": "deny",
        "bash": {"git *": "deny", "git status *": "allow", "pwd": "allow"},
        "edit": {"*": "deny", "src/*": "allow"},
    }}"#;
    import(&scratch, "opencode", "home/project/opencode.jsonc", first);
    assert_verdicts(
        &scratch,
        "
        ask webfetch https://a.test
        allow ls src
        allow mcp__docs__get
        deny mcp__db__get
        deny bash git push
        allow bash git status -s
        deny bash pwd > a
        allow write src/a
        deny write a",
    );

    let rule = |action, resource, effect| json!({ "action": action, "resource": resource, "effect": effect });
    let rules = [rule("shell", "rm *", "allow"), rule("shell", "ls *", "allow"), rule("sh*", "rm *", "deny")];
    let second = json!({ "permissions": rules });
    import(&scratch, "opencode", "home/project/opencode.jsonc", &second.to_string());
    assert_verdicts(&scratch, "deny bash rm a\n allow bash ls");
}

#[test]
fn a_file_that_cannot_be_read_gives_no_policy() {
    let scratch = Scratch::new();
    for (host, content, cause) in [
        ("claude", r#"{"permissions": {"allow": ["Bash"], "deny": "Bash(rm *)"}}"#, "`deny` is not a list"),
        ("claude", "[1", "line 1"),
        ("opencode", r#"{"permission": {"bash": "dney"}}"#, "dney"),
        ("codex", "\nprefix_rule(['rm'], 'never')", "line 2"),
        ("codex", "prefix_rule([])", "`pattern`"),
        ("codex", "prefix_rule(['rm", "not closed"),
        ("codex", "model = 'any'\n[sandbox_workspace_write]\nnetwork_access = false", "no `prefix_rule`"),
    ] {
        scratch.write("home/project/rules", content);
        let ran = scratch.run(&["import", host, "rules"]);
        assert!(ran.code == 2 && ran.stdout.is_empty() && ran.stderr.contains(cause), "{ran:?}");
    }
    assert_eq!(scratch.run(&["import", "codex"]).code, 2);
}

const CODEX_RULES: &str = r#"
# Order does not count.
prefix_rule(pattern = ["git", ["push", "reset"]], decision = "forbidden", justification = "Ask a person.")
prefix_rule(["git", "push", "--dry-run"])
prefix_rule(["git"], match = ["git status"])
prefix_rule(
    ["git", "commit", "-m", "a b"],  # one word
    'prompt',
)
MANAGERS = ["npm", "pnpm"]
prefix_rule([MANAGERS, "install"], "prompt")
prefix_rule([MANAGERS])
prefix_rule(["ls", "*"])
prefix_rule(["env"], "prompt")
prefix_rule(["git", "log", ""], "forbidden")
"#;

#[test]
fn codex_rules_keep_their_strictest_wins_meaning() {
    let scratch = Scratch::new();
    let omitted = import(&scratch, "codex", "home/.codex/rules/default.rules", CODEX_RULES);
    assert_verdicts(
        &scratch,
        "
        allow bash git status
        deny bash git push --dry-run
        ask bash git commit -m 'a b'
        ask bash pnpm install a
        allow bash npm test
        ask bash ls a",
    );
    assert!(omitted.lines().count() == 1 && omitted.contains("default.rules:13"), "{omitted}");
    assert!(scratch.run(&["check", "git reset"]).stdout.contains("Ask a person."));
}

#[test]
#[ignore = "needs Codex under SAYSO_HOSTS"]
fn nothing_that_codex_forbids_or_prompts_for_is_allowed() {
    let hosts = std::path::PathBuf::from(std::env::var_os("SAYSO_HOSTS").expect("SAYSO_HOSTS is not set"));
    let codex = hosts.join("node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex");
    let scratch = Scratch::new();
    import(&scratch, "codex", "home/.codex/rules/default.rules", CODEX_RULES);

    let endings: [&[&str]; 10] = [
        &[],
        &["push"],
        &["push", "--dry-run"],
        &["reset", "--hard"],
        &["commit", "-m", "a b"],
        &["commit", "-m", "c"],
        &["install", "a"],
        &["log", ""],
        &["*"],
        &["git", "status"],
    ];
    let commands: Vec<Vec<&str>> = ["git", "npm", "pnpm", "ls", "env"]
        .into_iter()
        .flat_map(|program| endings.map(|rest| [&[program], rest].concat()))
        .collect();
    let quoted: Vec<String> = commands.iter().map(|words| format!("'{}'", words.join("' '"))).collect();
    let ours = scratch.verdicts(&[], &quoted.iter().map(String::as_str).collect::<Vec<_>>());

    let mut seen = std::collections::BTreeSet::new();
    for (words, ours) in commands.iter().zip(&ours) {
        let mut check = scratch.program("unshare");
        check.arg("-n").arg(&codex).args([
            "execpolicy",
            "check",
            "--rules",
            "../.codex/rules/default.rules",
            "--",
        ]);
        let theirs: Value = finish(check.args(words), "").json();
        let theirs = theirs["decision"].as_str().unwrap_or("unmatched").to_owned();
        match theirs.as_str() {
            "forbidden" => assert_eq!(ours, "deny", "{words:?}"),
            "allow" => {}
            _ => assert_ne!(ours, "allow", "{words:?} is {theirs}"),
        }
        seen.insert(format!("{theirs} {ours}"));
    }
    for pair in ["forbidden deny", "prompt ask", "allow allow", "unmatched ask"] {
        assert!(seen.contains(pair), "no command was {pair}: {seen:?}");
    }
}

#[test]
fn a_small_file_that_expands_without_bound_is_refused() {
    let long = "x".repeat(100_000);
    let names = |count: usize| (0..count).map(|n| format!("'w{n}'")).collect::<Vec<_>>().join(",");
    let gemini = |more: &str| format!("[[rule]]\ndecision = 'deny'\npriority = 1\n{more}\n");
    let agents: String = (0..500).map(|n| gemini(&format!("toolName = 'a'\nsubagent = 'a{n}'"))).collect();
    for (host, content) in [
        ("codex", format!("a = '{long}'\nb = [{}]", "a,".repeat(5000))),
        ("codex", format!("a = '{long}'\n{}", "prefix_rule([a])\n".repeat(5000))),
        ("codex", format!("prefix_rule([[{}], '{long}'])", names(1000))),
        ("codex", format!("prefix_rule([[{}]], justification = '{long}')", names(1000))),
        ("gemini", gemini(&format!("toolName = [{0}]\ncommandPrefix = [{0}]", names(2000)))),
        ("gemini", gemini(&format!("toolName = [{}]\ndenyMessage = '{long}'", names(1000)))),
        ("gemini", gemini(&format!("toolName = 'a'\ndenyMessage = '{long}'")) + &agents),
    ] {
        let scratch = Scratch::new();
        scratch.write("home/project/rules", &content);
        let ran = scratch.run(&["import", host, "rules"]);
        assert!(
            ran.code == 2 && ran.stderr.contains("limit of 16 MiB"),
            "{content:.60}: {:.200}",
            ran.stderr
        );
    }
}
