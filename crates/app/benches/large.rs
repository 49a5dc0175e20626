//! The cost of large inputs: a search through a big project, and a hook's big payload.
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sayso::adapters_fs::policy::{Format, PolicyFile};
use sayso::adapters_fs::{FsProbe, workspace};
use sayso::domain::{Origin, Policy};
use sayso::{Preset, ToolCall};

const ROUNDS: usize = 9;
const FILES_IN_FOLDER: usize = 10;
/// Where the project's 200,000 files are.
const FOLDERS: [(&str, usize); 3] = [("node_modules", 17_000), ("target/debug", 2_200), ("packages", 800)];
const SEARCHES: [&str; 4] =
    ["grep -rn needle .", "rg needle", "find . -name '*.ts' | xargs grep needle", "tar czf /tmp/a.tgz ."];

fn main() -> Result<()> {
    // `cargo test` runs a benchmark without this.
    if std::env::args().any(|argument| argument == "--bench") {
        searches()?;
        payloads()?;
    }
    Ok(())
}

fn median(mut measure: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let started = Instant::now();
        measure()?;
        times.push(started.elapsed());
    }
    times.sort();
    Ok(times[ROUNDS / 2])
}

fn searches() -> Result<()> {
    let project = tempfile::tempdir()?;
    let root = project.path();
    for (top, count) in FOLDERS {
        for number in 0..count {
            let folder = root.join(format!("{top}/package{}/module{number}", number / 20));
            fs::create_dir_all(&folder)?;
            for file in 0..FILES_IN_FOLDER {
                fs::write(folder.join(format!("component-{file}.test.ts")), "")?;
            }
        }
    }
    fs::create_dir(root.join(".git"))?;
    let ignored: Vec<String> = (0..50).map(|number| format!("*.ext{number}\n/cache{number}/\n")).collect();
    fs::write(root.join(".gitignore"), ignored.concat() + "node_modules\ntarget\n")?;

    let policy = |deep_paths: bool| {
        let text = Preset::Everyday.text().as_bytes();
        let mut scope = PolicyFile::parse("everyday", text, Format::Json, Origin::Global).scope;
        scope.settings.deep_paths = Some(deep_paths);
        Policy::compose(vec![scope], workspace(root, root, None))
    };
    for command in SEARCHES {
        let time = |policy: Policy| {
            median(|| {
                let decision = policy.decide(&ToolCall::shell(command), &FsProbe, &[]);
                ensure!(decision.error().is_none(), "{}", decision.summary());
                Ok(())
            })
        };
        let added = time(policy(true))?.saturating_sub(time(policy(false))?);
        println!("{command:<42} deepPaths adds {added:.1?}");
    }
    Ok(())
}

/// GNU time gives the peak memory.
fn payloads() -> Result<()> {
    let home = tempfile::tempdir()?;
    let payload = home.path().join("payload");
    let peak = home.path().join("peak");
    for megabytes in [1, 10, 50] {
        let rows = r#"{"a": 1}, "#.repeat(megabytes * 100_000);
        let start = r#"{"hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "mcp__a__b""#;
        fs::write(&payload, format!(r#"{start}, "tool_input": {{"rows": [{rows}{{}}]}}}}"#))?;
        let time = median(|| {
            let mut hook = Command::new("/usr/bin/time");
            hook.args(["-f", "%M", "-o"]).arg(&peak).arg(env!("CARGO_BIN_EXE_sayso"));
            hook.args(["hook", "claude", "--preset", "everyday"]);
            hook.env_clear().env("HOME", home.path()).current_dir(home.path());
            hook.stdin(fs::File::open(&payload)?).stdout(Stdio::null());
            ensure!(hook.status().context("cannot run /usr/bin/time")?.success(), "the hook failed");
            Ok(())
        })?;
        let kibibytes: usize = fs::read_to_string(&peak)?.trim().parse()?;
        let ratio = kibibytes * 1024 / (megabytes * 1_000_000);
        println!("an MCP payload of {megabytes:>2} MB: {time:.1?}, {ratio} times its size in memory");
    }
    Ok(())
}
