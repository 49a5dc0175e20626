//! What asks cost: a hook that asks beside many grants, and the CPU that waiting asks use (on Linux).
//!
//! `cargo bench -p sayso --bench asks`
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use serde_json::{Value, json};

const HOOK_RUNS: usize = 41;
const WAITING_ASKS: usize = 100;
/// A waiting ask wakes once in this time.
const WATCHED: Duration = Duration::from_secs(30);

#[derive(Parser)]
struct Arguments {
    /// The sayso binary
    #[arg(long, default_value = env!("CARGO_BIN_EXE_sayso"))]
    sayso: PathBuf,
    /// Passed by `cargo bench`. Without it, as under `cargo test`, nothing is measured
    #[arg(long)]
    bench: bool,
}

struct Home<'a> {
    sayso: &'a Path,
    folder: tempfile::TempDir,
}

impl<'a> Home<'a> {
    fn new(sayso: &'a Path) -> Result<Self> {
        let home = Self { sayso, folder: tempfile::tempdir()? };
        std::fs::create_dir_all(home.project().join(".git"))?;
        ensure!(home.start(&["init", "--preset", "everyday"])?.wait_with_output()?.status.success());
        Ok(home)
    }

    fn project(&self) -> PathBuf {
        self.folder.path().join("project")
    }

    fn state(&self) -> PathBuf {
        self.folder.path().join(".local/state/sayso")
    }

    fn start(&self, arguments: &[&str]) -> Result<Child> {
        let mut command = Command::new(self.sayso);
        command.args(arguments).env_clear().env("HOME", self.folder.path()).current_dir(self.project());
        Ok(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?)
    }

    fn time_asking_hook(&self) -> Result<Duration> {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": "s",
            "cwd": self.project(),
            "tool_name": "Bash",
            "tool_input": { "command": "docker run image" },
        });
        let started = Instant::now();
        let mut hook = self.start(&["hook", "claude"])?;
        hook.stdin.take().context("no input")?.write_all(payload.to_string().as_bytes())?;
        let output = hook.wait_with_output()?;
        let took = started.elapsed();
        let reply: Value = serde_json::from_slice(&output.stdout)?;
        ensure!(reply["hookSpecificOutput"]["permissionDecision"] == "ask", "the hook did not ask: {reply}");
        Ok(took)
    }
}

/// Every grant applies to the caller and names the same program, which is the hardest case for the index.
fn asking_hook(sayso: &Path, count: usize) -> Result<()> {
    let home = Home::new(sayso)?;
    let grant = |number| {
        let pattern = format!("docker run image{number} *");
        json!({ "for": "always", "surface": "bash", "pattern": pattern, "exact": false, "createdAt": 1 })
    };
    let store = json!({ "version": 1, "grants": (0..count).map(grant).collect::<Value>() });
    std::fs::create_dir_all(home.state())?;
    std::fs::write(home.state().join("grants.json"), format!("{store:#}"))?;
    let first = home.time_asking_hook()?;
    let mut times = (0..HOOK_RUNS).map(|_| home.time_asking_hook()).collect::<Result<Vec<_>>>()?;
    times.sort_unstable();
    println!("an asking hook with {count} grants: median {:.2?}, first {first:.2?}", times[HOOK_RUNS / 2]);
    Ok(())
}

fn cpu_time(processes: &[Child]) -> Result<Duration> {
    let mut total = Duration::ZERO;
    for process in processes {
        for thread in std::fs::read_dir(format!("/proc/{}/task", process.id()))? {
            let figures = std::fs::read_to_string(thread?.path().join("schedstat"))?;
            total += Duration::from_nanos(figures.split(' ').next().unwrap_or_default().parse()?);
        }
    }
    Ok(total)
}

/// Each ask waits in a process of its own, as a hook's does.
fn waiting_asks(sayso: &Path) -> Result<()> {
    let home = Home::new(sayso)?;
    let mut inbox = home.start(&["inbox", "--json"])?;
    let mut shown = BufReader::new(inbox.stdout.take().context("no output")?).lines();
    while !home.state().join("permission-forwarding/serving/sayso-inbox.json").exists() {
        ensure!(inbox.try_wait()?.is_none(), "the inbox has stopped");
        std::thread::sleep(Duration::from_millis(10));
    }
    let mut processes = vec![inbox];
    for number in 0..WAITING_ASKS {
        processes.push(home.start(&["gate", &format!("tool{number} run")])?);
        shown.next().context("the inbox has stopped")??;
    }
    std::thread::sleep(Duration::from_secs(2));
    let before = cpu_time(&processes)?;
    std::thread::sleep(WATCHED);
    let share = 100.0 * (cpu_time(&processes)? - before).div_duration_f64(WATCHED);
    println!("{WAITING_ASKS} waiting asks and their inbox: {share:.2}% of a core");
    // Waiting for the inbox closes its input, and that ends every ask.
    for mut process in processes {
        process.wait()?;
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if arguments.bench {
        for count in [0, 100_000] {
            asking_hook(&arguments.sayso, count)?;
        }
        if cfg!(target_os = "linux") {
            waiting_asks(&arguments.sayso)?;
        }
    }
    Ok(())
}
