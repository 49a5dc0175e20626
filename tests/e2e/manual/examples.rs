//! Runs each page's `console` blocks in order, in one new home folder, and compares what they print.
//!
//! A line that starts with `$ ` is typed by a person. One that starts with `agent$ ` goes through Claude Code's
//! hook, and its output is what the agent is told. In output, `…` stands for any text within a line.
//! A comment `<!-- run … -->` before a block prepares it, and `<!-- save PATH -->` saves the block itself.

use serde_json::{Value, json};

use super::Page;
use crate::support::isolation::in_own_network;
use crate::support::scratch::{SAYSO, Scratch, finish};

const START: &str = "git config --global user.name Me && git config --global user.email me@example.com
    git init --quiet --initial-branch main";

struct Reader {
    scratch: Scratch,
    /// Each random id as the page prints it, and as it is in this run.
    ids: Vec<(String, String)>,
}

impl Reader {
    fn new() -> Self {
        let reader = Self { scratch: Scratch::outside_temporary_folders(), ids: Vec::new() };
        std::os::unix::fs::symlink(SAYSO, reader.scratch.place("bin/sayso")).unwrap();
        reader.prepare(START);
        reader
    }

    /// Whether it succeeded, and both of its streams. A file takes them, since a server may keep a pipe open.
    fn shell(&self, script: &str) -> (bool, String) {
        let output = std::fs::File::create(self.scratch.place("outside/output")).unwrap();
        let mut bash = self.scratch.program("bash");
        bash.env("PATH", format!("{}/bin:/usr/bin:/bin", self.scratch.root.display())).env("USER", "me");
        bash.args(["-c", script]).stdout(output.try_clone().unwrap()).stderr(output);
        (finish(&mut bash, "").code == 0, self.scratch.read("outside/output"))
    }

    fn prepare(&self, script: &str) {
        let (has_succeeded, output) = self.shell(&format!("set -e\n{script}"));
        assert!(has_succeeded, "{script}\n{output}");
    }

    fn hook(&self, event: &str, command: &str, output: &str) -> Value {
        let payload = json!({
            "hook_event_name": event, "session_id": "7f3a", "cwd": self.scratch.project(),
            "permission_mode": "default", "tool_name": "Bash", "tool_input": { "command": command },
            "tool_response": { "stdout": output }, "error": output,
        });
        let reply = self.scratch.run_with_input(&["hook", "claude"], payload.to_string());
        serde_json::from_str::<Value>(&reply.stdout).unwrap_or_default()["hookSpecificOutput"].take()
    }

    fn as_agent(&self, command: &str) -> String {
        let reply = self.hook("PreToolUse", command, "");
        if matches!(reply["permissionDecision"].as_str(), Some("ask" | "deny")) {
            return reply["permissionDecisionReason"].as_str().unwrap().to_owned();
        }
        let command = reply["updatedInput"]["command"].as_str().unwrap_or(command);
        let (has_succeeded, output) = self.shell(command);
        let reply =
            self.hook(if has_succeeded { "PostToolUse" } else { "PostToolUseFailure" }, command, &output);
        output + reply["additionalContext"].as_str().unwrap_or_default()
    }

    /// What is wrong with one command's output, if anything is.
    fn fault_in(&mut self, typed: &str, shown: &[&str]) -> Option<String> {
        let command = self.with_real_ids(typed);
        let output = match command.strip_prefix("agent$ ") {
            Some(command) => self.as_agent(command),
            None => self.shell(command.strip_prefix("$ ").unwrap()).1,
        };
        let home = self.scratch.root.join("home");
        // A busy machine may take a minute.
        let output = output.replace(home.to_str().unwrap(), "/home/me").replace("1 minute ago", "just now");
        let shown = shown.join("\n");
        self.ids.extend(ids_in(&shown).zip(ids_in(&output)));
        let shown = self.with_real_ids(&shown);
        let is_same = shown.lines().count() == output.trim_end().lines().count()
            && shown.lines().zip(output.lines()).all(|(shown, line)| fits(shown, line.trim_end()));
        (!is_same).then(|| format!("{typed}\n{output}"))
    }

    fn with_real_ids(&self, text: &str) -> String {
        self.ids.iter().rev().fold(text.to_owned(), |text, (shown, real)| text.replace(shown, real))
    }

    fn faults_on(&mut self, page: &Page) -> Vec<String> {
        let mut faults = Vec::new();
        for (prose, (language, block)) in page.prose().zip(page.blocks()) {
            for comment in prose.split("<!-- ").skip(1).filter_map(|rest| rest.split("-->").next()) {
                match comment.split_once(char::is_whitespace) {
                    Some(("run", script)) => self.prepare(script),
                    Some(("save", path)) => {
                        drop(self.scratch.write(&path.trim().replace('~', "home"), block))
                    }
                    _ => panic!("{comment}"),
                }
            }
            let lines = Vec::from_iter(block.lines().filter(|_| language == "console"));
            for step in lines.chunk_by(|_, next| !next.starts_with("$ ") && !next.starts_with("agent$ ")) {
                let fault = self.fault_in(step[0], &step[1..]);
                faults.extend(fault.map(|fault| format!("{} should show:\n{fault}", page.path.display())));
            }
        }
        self.prepare("sayso stop --all");
        faults
    }
}

fn ids_in(text: &str) -> impl Iterator<Item = String> {
    let is_id = |word: &&str| matches!(word.len(), 8 | 16) && word.chars().all(|it| it.is_ascii_hexdigit());
    text.split(|it: char| !it.is_alphanumeric()).filter(is_id).map(str::to_owned)
}

fn fits(shown: &str, line: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == line };
    line.strip_prefix(start)
        .is_some_and(|line| (0..=line.len()).filter_map(|at| line.get(at..)).any(|it| fits(rest, it)))
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn each_example_prints_what_its_page_shows() {
    in_own_network(|| {
        let mut pages = Page::all();
        pages.retain(|page| page.blocks().any(|(language, _)| language == "console"));
        assert!(pages.len() >= 3);
        let faults: Vec<String> = pages.iter().flat_map(|page| Reader::new().faults_on(page)).collect();
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    });
}

#[test]
fn only_an_ellipsis_stands_for_other_text() {
    assert!(fits("a … c…", "a b b c") && !fits("a … c", "a b d") && !fits("a b", "a b c"));
}
