//! Measures the hooks that take snapshots beside `git status`, in turns and in one run. It needs GNU `time`.
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::Parser;
use serde_json::json;

const FILES_PER_FOLDER: usize = 10;
const CHANGED_FILES: usize = 10;

#[derive(Parser)]
struct Arguments {
    /// The sayso binary
    #[arg(long, default_value = env!("CARGO_BIN_EXE_sayso"))]
    sayso: PathBuf,
    /// How many files each project holds
    #[arg(long, default_values_t = [10_000, 100_000])]
    files: Vec<usize>,
    /// How often each scan is timed
    #[arg(long, default_value_t = 15)]
    rounds: usize,
    /// Passed by `cargo bench`. Without it, as under `cargo test`, nothing is measured
    #[arg(long)]
    bench: bool,
}

/// What one process took.
struct Cost {
    milliseconds: f64,
    megabytes: f64,
    output: String,
}

struct Machine<'a> {
    home: tempfile::TempDir,
    sayso: &'a Path,
}

impl Machine<'_> {
    fn project(&self) -> PathBuf {
        self.home.path().join("project")
    }

    /// About 2 kB that no other file holds.
    fn write_file(&self, number: usize, version: usize) -> Result<()> {
        let folder = number / FILES_PER_FOLDER;
        let folder =
            self.project().join(format!("src/{}/{}/{}", folder / 400, folder / 20 % 20, folder % 20));
        std::fs::create_dir_all(&folder)?;
        let line = format!("let value_{number} = compute({version}, {number});\n");
        Ok(std::fs::write(folder.join(format!("file_{number}.rs")), line.repeat(55))?)
    }

    fn run(&self, program: &Path, arguments: &[&str], input: &str) -> Result<Cost> {
        let started = Instant::now();
        let mut command = Command::new("/usr/bin/time");
        command.args(["-f", "%M"]).arg(program).args(arguments).current_dir(self.project());
        command.env_clear().env("HOME", self.home.path()).env("PATH", "/usr/bin:/bin");
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes())).transpose()?;
        let output = child.wait_with_output()?;
        let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
        let stderr = String::from_utf8_lossy(&output.stderr);
        ensure!(output.status.success(), "{arguments:?}: {stderr}");
        let kilobytes: f64 = stderr.lines().last().unwrap_or_default().parse()?;
        Ok(Cost { milliseconds, megabytes: kilobytes / 1000.0, output: String::from_utf8(output.stdout)? })
    }

    fn git(&self, arguments: &[&str]) -> Result<Cost> {
        self.run(Path::new("git"), arguments, "")
    }

    fn hook(&self, event: &str) -> Result<Cost> {
        let payload = json!({
            "session_id": "one", "cwd": self.project(), "hook_event_name": event,
            "tool_use_id": "id", "tool_name": "Bash", "tool_input": { "command": "make" },
        });
        self.run(self.sayso, &["hook", "claude"], &payload.to_string())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    for &files in arguments.files.iter().filter(|_| arguments.bench) {
        let machine =
            Machine { home: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?, sayso: &arguments.sayso };
        let config = machine.home.path().join(".config/sayso");
        std::fs::create_dir_all(&config)?;
        std::fs::write(config.join("config.json"), r#"{ "extends": ["preset:standard"] }"#)?;
        let git_config =
            "[user]\nname = A\nemail = a@example.com\n[gc]\nauto = 0\n[core]\nbigFileThreshold = 1\n";
        std::fs::write(machine.home.path().join(".gitconfig"), git_config)?;
        (0..files).try_for_each(|number| machine.write_file(number, 0))?;
        for step in [&["init", "-q"][..], &["add", "."], &["commit", "-qm", "first"]] {
            machine.git(step)?;
        }
        println!("\n{files} files");
        first_snapshot(&machine)?;
        scans(&machine, arguments.rounds)?;
        deleting_everything(&machine)?;
    }
    Ok(())
}

fn first_snapshot(machine: &Machine<'_>) -> Result<()> {
    let started = Instant::now();
    let start = machine.hook("SessionStart")?;
    let mut longest_wait: f64 = 0.0;
    loop {
        let before = machine.hook("PreToolUse")?;
        longest_wait = longest_wait.max(before.milliseconds);
        machine.hook("PostToolUse")?;
        if !before.output.contains("cannot be undone") {
            break;
        }
        ensure!(started.elapsed() < Duration::from_secs(600), "{}", before.output);
    }
    println!(
        "  first snapshot: ready after {:.1} s; the session's start took {:.0} ms, \
         and a call waited at most {:.0} ms",
        started.elapsed().as_secs_f64(),
        start.milliseconds,
        longest_wait
    );
    Ok(())
}

fn scans(machine: &Machine<'_>, rounds: usize) -> Result<()> {
    let mut costs: [Vec<Cost>; 4] = Default::default();
    for round in 1..=rounds {
        // Files as new as a scan are read again by the next one, and by git.
        std::thread::sleep(Duration::from_millis(1100));
        machine.git(&["status"])?;
        machine.hook("PreToolUse")?;
        machine.hook("PostToolUse")?;
        costs[0].push(machine.git(&["status"])?);
        costs[1].push(machine.hook("PreToolUse")?);
        (0..CHANGED_FILES).try_for_each(|number| machine.write_file(number * 97, round))?;
        costs[2].push(machine.git(&["status"])?);
        costs[3].push(machine.hook("PostToolUse")?);
    }
    let median = |costs: &[Cost]| {
        let mut times: Vec<f64> = costs.iter().map(|cost| cost.milliseconds).collect();
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    for (what, git, hook) in
        [("nothing changed", &costs[0], &costs[1]), ("ten changed", &costs[2], &costs[3])]
    {
        let most = hook.iter().map(|cost| cost.megabytes).fold(0.0, f64::max);
        let (git, hook) = (median(git), median(hook));
        println!(
            "  {what}: hook {hook:.1} ms, git status {git:.1} ms, ratio {:.2}; {most:.0} MB",
            hook / git
        );
    }
    Ok(())
}

fn deleting_everything(machine: &Machine<'_>) -> Result<()> {
    let status = machine.git(&["status"])?.output;
    machine.hook("PreToolUse")?;
    std::fs::remove_dir_all(machine.project().join("src"))?;
    let hook = machine.hook("PostToolUse")?;
    let undo = machine.run(machine.sayso, &["undo", "--yes"], "")?;
    ensure!(machine.git(&["status"])?.output == status, "the undo left something");
    println!(
        "  all deleted: hook {:.0} ms and {:.0} MB; undo {:.0} ms and {:.0} MB",
        hook.milliseconds, hook.megabytes, undo.milliseconds, undo.megabytes
    );
    Ok(())
}
