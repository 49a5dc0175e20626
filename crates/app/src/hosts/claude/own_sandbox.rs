//! Claude Code's own sandbox, filled from the policy for machines where ours does not work.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject};
use sayso_adapters_fs::import::ClaudeSandbox;
use sayso_adapters_ui::Health;
use sayso_domain::Policy;
use serde_json::Value;

use super::setup::Hooks;
use crate::setup::health::Report;
use crate::setup::hooks::HookFile;
use crate::setup::settings::{Settings, refuse_repeated_key};
use crate::setup::{Change, HostSandbox, SandboxChange};

const TITLE: &str = "Claude Code";
const COMMAND: &str = "sayso init claude --host-sandbox";

/// Without the last two, a sandbox that cannot start is skipped, and the model can ask to leave it.
const SWITCHES: [(&str, bool); 3] =
    [("enabled", true), ("failIfUnavailable", true), ("allowUnsandboxedCommands", false)];

pub(super) struct OwnSandbox;

/// One list of the block, and what the policy needs in it.
struct List<'a> {
    section: &'static str,
    key: &'static str,
    wanted: &'a [String],
}

fn lists(sandbox: &ClaudeSandbox) -> [List<'_>; 6] {
    [
        ("filesystem", "denyRead", &sandbox.deny_read),
        ("filesystem", "allowRead", &sandbox.allow_read),
        ("filesystem", "denyWrite", &sandbox.deny_write),
        ("filesystem", "allowWrite", &sandbox.allow_write),
        ("network", "allowedDomains", &sandbox.allowed_domains),
        ("network", "deniedDomains", &sandbox.denied_domains),
    ]
    .map(|(section, key, wanted)| List { section, key, wanted })
}

impl List<'_> {
    fn found<'v>(&self, block: &'v Value) -> Vec<&'v str> {
        block[self.section][self.key].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
    }

    fn missing(&self, block: &Value) -> Vec<&str> {
        let found = self.found(block);
        self.wanted.iter().map(String::as_str).filter(|entry| !found.contains(entry)).collect()
    }

    /// The entries that open something which the policy does not.
    fn looser<'v>(&self, block: &'v Value) -> Vec<&'v str> {
        let is_looser =
            |entry: &&str| self.key.starts_with("allow") && !self.wanted.iter().any(|it| it == entry);
        self.found(block).into_iter().filter(is_looser).collect()
    }
}

impl HostSandbox for OwnSandbox {
    fn target(&self, root: &Path) -> PathBuf {
        root.join(".claude/settings.local.json")
    }

    fn write(&self, root: &Path, policy: &Policy) -> Result<SandboxChange> {
        let sandbox = ClaudeSandbox::of(policy);
        let change = edit(&self.target(root), |settings| {
            let present = settings.value()["sandbox"].take();
            let block = object(&settings.root, "sandbox")?;
            for (key, is_on) in SWITCHES {
                refuse_repeated_key(&block, key)?;
                match block.get(key) {
                    Some(switch) => switch.set_value(CstInputValue::Bool(is_on)),
                    None => drop(block.append(key, CstInputValue::Bool(is_on))),
                }
            }
            for list in lists(&sandbox).iter().filter(|list| !list.missing(&present).is_empty()) {
                let section = object(&block, list.section)?;
                refuse_repeated_key(&section, list.key)?;
                let entries = section.array_value_or_create(list.key);
                let entries = entries.with_context(|| format!("its `{}` is not a list", list.key))?;
                entries.ensure_multiline();
                list.missing(&present).into_iter().for_each(|entry| drop(entries.append(entry.into())));
            }
            Ok(())
        })?;
        let omissions =
            sandbox.omissions.iter().map(|omission| format!("{}: {}", omission.rule, omission.why));
        Ok(SandboxChange { change, omissions: omissions.collect() })
    }

    fn take_back(&self, root: &Path, policy: &Policy) -> Result<Option<Change>> {
        let sandbox = ClaudeSandbox::of(policy);
        let file = self.target(root);
        if written_block(&file).is_none() {
            return Ok(None);
        }
        edit(&file, |settings| {
            let block = object(&settings.root, "sandbox")?;
            SWITCHES.iter().filter_map(|(key, _)| block.get(key)).for_each(|switch| switch.remove());
            for list in lists(&sandbox) {
                let Some(section) = block.object_value(list.section) else { continue };
                let is_ours = |node: &CstNode| {
                    node.to_serde_value().is_some_and(|entry| list.wanted.iter().any(|it| entry == *it))
                };
                let entries =
                    section.array_value(list.key).map(|entries| entries.elements()).unwrap_or_default();
                entries.into_iter().filter(is_ours).for_each(CstNode::remove);
                remove_if_empty(&section, list.key);
                remove_if_empty(&block, list.section);
            }
            remove_if_empty(&settings.root, "sandbox");
            Ok(())
        })
    }

    fn check(&self, root: &Path, policy: &Policy, report: &mut Report) {
        let file = self.target(root);
        let Some(block) = written_block(&file) else { return };
        let sandbox = ClaudeSandbox::of(policy);
        let lists = lists(&sandbox);
        let missing: Vec<&str> = lists.iter().flat_map(|list| list.missing(&block)).collect();
        let mut looser: Vec<&str> = lists.iter().flat_map(|list| list.looser(&block)).collect();
        looser.extend(block["excludedCommands"].as_array().into_iter().flatten().filter_map(Value::as_str));
        let shown = file.display();
        if !missing.is_empty() {
            let message =
                format!("the sandbox in {shown} is behind the policy: it lacks {}", some_of(&missing));
            report.advise(Health::Warning, message, format!("run `{COMMAND}`"));
        }
        if !looser.is_empty() {
            let message =
                format!("the sandbox in {shown} opens what the policy does not: {}", some_of(&looser));
            report.advise(Health::Warning, message, "remove that from the file, or allow it in the policy");
        }
        if missing.is_empty() && looser.is_empty() {
            report.say(Health::Ok, format!("the sandbox in {shown} has the policy's files and hosts"));
        }
    }
}

/// The block in `file`, if its switches are as `init` sets them.
fn written_block(file: &Path) -> Option<Value> {
    let block = Settings::read(file, Hooks::DIALECT, TITLE).ok()?.value()["sandbox"].take();
    SWITCHES.iter().all(|(key, is_on)| block[key] == *is_on).then_some(block)
}

fn edit(file: &Path, change: impl FnOnce(&Settings) -> Result<()>) -> Result<Option<Change>> {
    let edited = Settings::read(file, Hooks::DIALECT, TITLE).and_then(|settings| {
        change(&settings)?;
        Ok(settings.edited())
    });
    let text = edited.with_context(|| format!("left {} as it is", file.display()))?;
    Ok(text.map(|text| Change::Write(file.to_owned(), text)))
}

fn object(parent: &CstObject, key: &str) -> Result<CstObject> {
    refuse_repeated_key(parent, key)?;
    parent.object_value_or_create(key).with_context(|| format!("its `{key}` is not an object"))
}

fn remove_if_empty(parent: &CstObject, key: &str) {
    let is_empty = |value: Value| value == serde_json::json!([]) || value == serde_json::json!({});
    if let Some(member) = parent.get(key).filter(|member| member.to_serde_value().is_some_and(is_empty)) {
        member.remove();
    }
}

fn some_of(entries: &[&str]) -> String {
    const SHOWN: usize = 3;
    let more =
        if entries.len() > SHOWN { format!(" and {} more", entries.len() - SHOWN) } else { String::new() };
    entries[..entries.len().min(SHOWN)].join(", ") + &more
}
