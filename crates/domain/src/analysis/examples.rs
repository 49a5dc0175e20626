//! Calls that a rule is about.

use serde_json::json;

use super::variants::{instances, mcp_forms};
use super::{FILLER, instance};
use crate::model::call::ToolCall;
use crate::model::effect::EffectKind;
use crate::model::surface;
use crate::text::pattern::pattern_matches;

/// Commands that have this effect, of several programs, since a rule on `bash` may name any one of them.
pub(super) fn commands_with(effect: EffectKind) -> &'static [&'static str] {
    match effect {
        EffectKind::Inspect => &["ls", "git status", "uname -a", "node --version"],
        EffectKind::Query => &["git fetch", "gh pr list", "kubectl get pods"],
        EffectKind::Build => &["cargo test", "npm test", "go vet", "mvn verify"],
        EffectKind::Record => &["git commit -m xyz", "git add xyz", "git stash"],
        EffectKind::Edit => &["touch xyz", "cp xyz xyz2", "sed -i s/a/b/ xyz"],
        EffectKind::Execute => &["python3 xyz.py", "node xyz.js", "ruby xyz.rb"],
        EffectKind::Install => &["npm install xyz", "pip install xyz", "cargo add xyz"],
        EffectKind::Publish => &["git push", "gh pr create", "npm publish", "kubectl apply -f xyz"],
        EffectKind::Discard => &["git reset --hard", "git stash drop", "rm -r xyz"],
        EffectKind::Reveal => &["gh auth token", "env", "kubectl get secret xyz -o yaml"],
        EffectKind::System => &["systemctl restart xyz", "apt-get install xyz"],
        EffectKind::Destroy => &["git push --force", "terraform destroy", "kubectl delete namespace xyz"],
    }
}

/// Calls that `pattern` should match on `surface`. Its home folder must be expanded.
pub(super) fn calls(surface: &str, pattern: &str) -> Vec<ToolCall> {
    let text = instance(pattern);
    match surface {
        surface::BASH => {
            // The plainest is the one without the optional ending.
            let mut commands = instances(pattern);
            commands.sort_by_key(|command| (command.ends_with(FILLER), command.ends_with(' ')));
            commands.into_iter().map(ToolCall::shell).collect()
        }
        surface::EFFECT => {
            let named =
                EffectKind::ALL.iter().rev().filter(|effect| pattern_matches(pattern, effect.as_str()));
            named.flat_map(|effect| commands_with(*effect)).copied().map(ToolCall::shell).collect()
        }
        surface::NETWORK => {
            let address = instance(&pattern.replace(":*", ":8080"));
            ["curl", "wget -O-"]
                .map(|program| ToolCall::shell(format!("{program} https://{address}/")))
                .into()
        }
        surface::UNREADABLE => vec![ToolCall::shell(pattern.replace('*', "$x"))],
        surface::SKILL => vec![ToolCall::skill(text)],
        surface::TASK => vec![ToolCall::new(surface::TASK, json!({ "subagent_type": text }))],
        surface::WEBFETCH if text.contains("://") => vec![ToolCall::fetch(text)],
        surface::WEBFETCH => vec![ToolCall::fetch(format!("https://{text}/"))],
        surface::MCP => mcp_forms(pattern).iter().map(|form| mcp_call(&instance(form))).collect(),
        _ if surface::is_path_family(surface) => file_calls(surface, text),
        tool => vec![ToolCall::new(instance(tool), json!({ "path": text }))],
    }
}

fn mcp_call(name: &str) -> ToolCall {
    let (server, tool) = name.split_once(':').unwrap_or((name, FILLER));
    ToolCall::new(format!("mcp__{server}__{tool}"), json!({}))
}

fn file_calls(surface: &str, mut file: String) -> Vec<ToolCall> {
    if surface.starts_with(surface::EXTERNAL) && !file.starts_with(['/', '.']) {
        file = format!("/{FILLER}/{file}");
    }
    let read = (!surface.ends_with("_write")).then(|| ToolCall::read(&file));
    let write = (!surface.ends_with("_read")).then(|| ToolCall::write(&file, ""));
    read.into_iter().chain(write).collect()
}

/// `path` as one word of a command.
pub(super) fn quoted(path: &str) -> String {
    if path.chars().all(|char| char.is_alphanumeric() || "/._-".contains(char)) {
        return path.to_owned();
    }
    format!("'{}'", path.replace('\'', r"'\''"))
}

/// A made-up call in a few words.
pub(super) fn describe(call: &ToolCall) -> String {
    let argument = call.input.as_object().and_then(|input| input.values().find_map(|it| it.as_str()));
    match call.text("path").or(argument) {
        Some(command) if call.tool == surface::BASH => command.to_owned(),
        Some(subject) => format!("{} {subject}", call.tool),
        None => call.tool.clone(),
    }
}
