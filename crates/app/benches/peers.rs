//! Measures sayso beside its peers in one run. `docs/performance.md` says how to call it.
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use sayso::adapters_fs::Environment;
use sayso::adapters_fs::policy::{Format, PolicyFile};
use sayso::domain::Origin;
use sayso::{Preset, SessionBuilder, ToolCall};
use serde_json::{Value, json};

const PI_POLICY: &str = ".pi/agent/extensions/pi-permission-system/config.json";
const ROUNDS: usize = 7;

#[derive(Parser)]
struct Arguments {
    /// Files of batch lines
    #[arg(long, num_args = 1..)]
    corpus: Vec<PathBuf>,
    /// A policy, as plain JSON
    #[arg(long, requires = "corpus")]
    policy: Option<PathBuf>,
    /// A folder whose decide.mjs and forward.mjs run pi-permission-system
    #[arg(long)]
    reference: Option<PathBuf>,
    /// The rippy binary
    #[arg(long)]
    rippy: Option<PathBuf>,
    /// The runok binary
    #[arg(long)]
    runok: Option<PathBuf>,
    /// The sayso binary
    #[arg(long, default_value = env!("CARGO_BIN_EXE_sayso"))]
    sayso: PathBuf,
    /// Passed by `cargo bench`. Without it, as under `cargo test`, nothing is measured
    #[arg(long)]
    bench: bool,
}

/// A temporary home folder with a project in it.
struct Machine(tempfile::TempDir);

impl Machine {
    fn new() -> Result<Self> {
        let machine = Self(tempfile::tempdir()?);
        std::fs::create_dir_all(machine.project().join(".git"))?;
        Ok(machine)
    }

    fn project(&self) -> PathBuf {
        self.0.path().join("project")
    }

    fn write(&self, path: &str, content: &str) -> Result<PathBuf> {
        let path = self.0.path().join(path);
        std::fs::create_dir_all(path.parent().context("no folder")?)?;
        std::fs::write(&path, content)?;
        Ok(path)
    }

    /// A copy of `binary`. How a file was written decides how fast it is mapped, so all are written alike.
    fn install(&self, binary: &Path) -> Result<PathBuf> {
        let copy = self.0.path().join(binary.file_name().context("no name")?);
        std::fs::copy(binary, &copy)?;
        std::fs::File::open(&copy)?.sync_all()?;
        Ok(copy)
    }

    /// The calls, moved into this home folder, and the file that holds them.
    fn with_corpus(&self, arguments: &Arguments) -> Result<(String, PathBuf)> {
        let corpus: String =
            arguments.corpus.iter().map(std::fs::read_to_string).collect::<Result<_, _>>()?;
        let corpus = corpus.replace("/home/user", &self.0.path().to_string_lossy());
        let calls = self.write("calls", &corpus)?;
        Ok((corpus, calls))
    }

    fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", self.0.path())
            .env("CLAUDE_PROJECT_DIR", self.project())
            .current_dir(self.project());
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }
}

fn wall_time(command: &mut Command, input: &Path) -> Result<f64> {
    command.stdin(std::fs::File::open(input)?).stdout(Stdio::null());
    let start = Instant::now();
    command.status()?;
    Ok(start.elapsed().as_secs_f64())
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied().unwrap_or(f64::NAN)
}

/// A figure such as `mean_us=12.5` from one of the reference's scripts.
fn reported(command: &mut Command, key: &str) -> Result<f64> {
    let output = command.output()?;
    let text = String::from_utf8_lossy(&[output.stderr, output.stdout].concat()).into_owned();
    Ok(text
        .split_whitespace()
        .find_map(|word| word.strip_prefix(key))
        .with_context(|| format!("no {key} in: {text:.300}"))?
        .parse()?)
}

fn row(measure: &str, ours: f64, peer: Option<f64>, unit: &str) {
    let peer =
        peer.map_or_else(|| "not run |".to_owned(), |peer| format!("{peer:.2} {unit} | {:.2}", peer / ours));
    println!("| {measure} | {ours:.2} {unit} | {peer} |");
}

fn batch(arguments: &Arguments, policy: &Path) -> Result<()> {
    let machine = Machine::new()?;
    let (corpus, calls) = machine.with_corpus(arguments)?;
    // The reference is given a sample when it would take minutes.
    let sizes = [(0, 1), (1000, 10), (10_000, 100)];
    let mut times = sizes.map(|_| (Vec::new(), Vec::new()));
    // In turns, so that a slow spell of the machine hits every figure alike.
    for _ in 0..ROUNDS {
        for ((more_rules, stride), (ours, peers)) in sizes.into_iter().zip(&mut times) {
            machine.write(PI_POLICY, &with_more_rules(policy, more_rules)?)?;
            for _ in 0..5 {
                let seconds =
                    wall_time(machine.command(&arguments.sayso).args(["check", "--batch"]), &calls)?;
                ours.push(seconds * 1e6 / corpus.lines().count() as f64);
            }
            let Some(folder) = &arguments.reference else { continue };
            let sample: String = corpus.split_inclusive('\n').step_by(stride).collect();
            let mut peer = machine.command("node");
            peer.arg(folder.join("decide.mjs")).args(["--time", "--cwd", "."]);
            peers.push(reported(
                peer.stdin(std::fs::File::open(machine.write("sample", &sample)?)?),
                "mean_us=",
            )?);
        }
    }
    for ((more_rules, _), (ours, peers)) in sizes.into_iter().zip(times) {
        let peer = arguments.reference.as_ref().map(|_| median(peers));
        row(&format!("Mean per call, {more_rules} more rules"), median(ours), peer, "µs");
    }
    Ok(())
}

fn with_more_rules(policy: &Path, count: usize) -> Result<String> {
    let mut policy: Value = serde_json::from_str(&std::fs::read_to_string(policy)?)?;
    for number in 0..count {
        let program = if number % 2 == 0 { format!("tool{number}") } else { "git".to_owned() };
        policy["permission"]["bash"][format!("{program} sub{number} *")] =
            json!(["allow", "ask", "deny"][number % 3]);
    }
    Ok(policy.to_string())
}

/// The mean per call under each preset, over the same calls.
fn presets(arguments: &Arguments) -> Result<()> {
    let machine = Machine::new()?;
    let (corpus, calls) = machine.with_corpus(arguments)?;
    let mut times = [Preset::Standard, Preset::Everyday].map(|preset| (preset, Vec::new()));
    for _ in 0..5 * ROUNDS {
        for (preset, samples) in &mut times {
            let mut check = machine.command(&arguments.sayso);
            let seconds = wall_time(check.args(["check", "--batch", "--preset", preset.name()]), &calls)?;
            samples.push(seconds * 1e6 / corpus.lines().count() as f64);
        }
    }
    let [standard, everyday] = times.map(|(_, samples)| median(samples));
    row("Mean per call under standard, beside everyday", standard, Some(everyday), "µs");
    Ok(())
}

/// runok's own presets are fetched from the network, so it is given the `bash` rules of `everyday`.
fn runok_rules() -> String {
    let preset = PolicyFile::parse("", Preset::Everyday.text().as_bytes(), Format::Json, Origin::Global);
    let rules = preset.scope.rules.iter().filter(|rule| rule.surface == "bash" && rule.pattern != "*");
    let lines: String = rules.map(|rule| format!("  - {}: '{}'\n", rule.action, rule.pattern)).collect();
    format!("defaults:\n  action: ask\nrules:\n{lines}")
}

fn hook(arguments: &Arguments) -> Result<()> {
    let machine = Machine::new()?;
    let sayso = machine.install(&arguments.sayso)?;
    ensure!(machine.command(&sayso).args(["init", "claude"]).output()?.status.success(), "init failed");
    let [rippy, runok] = [&arguments.rippy, &arguments.runok]
        .map(|peer| peer.as_deref().map(|it| machine.install(it)).transpose());
    machine.write(".config/runok/runok.yml", &runok_rules())?;
    let peers: [(&str, &Option<PathBuf>, &[&str]); 2] = [
        ("rippy", &rippy?, &["--mode", "claude"]),
        ("runok", &runok?, &["check", "--input-format", "claude-code-hook"]),
    ];
    for (verdict, command) in [
        ("allow", "git status && cat src/main.rs | head"),
        ("deny", "cat .env"),
        ("ask", "git push origin main"),
    ] {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "session_id": "s",
            "transcript_path": "transcript.jsonl",
            "permission_mode": "default",
            "tool_use_id": "t",
            "cwd": machine.project(),
            "tool_name": "Bash",
            "tool_input": { "command": command },
        });
        let payload = machine.write("payload", &payload.to_string())?;
        for (name, program, flags) in peers {
            let (mut ours, mut theirs) = (Vec::new(), Vec::new());
            for _ in 0..500 {
                ours.push(wall_time(machine.command(&sayso).args(["hook", "claude"]), &payload)? * 1e3);
                if let Some(program) = program {
                    theirs.push(wall_time(machine.command(program).args(flags), &payload)? * 1e3);
                }
            }
            let theirs = program.as_ref().map(|_| median(theirs));
            row(&format!("One hook process, {verdict}, beside {name}"), median(ours), theirs, "ms");
        }
        let mut timed = machine.command("/usr/bin/time");
        timed.args(["-f", "kib=%M"]).arg(&sayso).args(["hook", "claude"]);
        timed.stdin(std::fs::File::open(&payload)?);
        row("Its peak memory", reported(&mut timed, "kib=").unwrap_or(f64::NAN) / 1024.0, None, "MiB");
    }
    Ok(())
}

fn forwarding(arguments: &Arguments) -> Result<()> {
    let machine = Machine::new()?;
    let mut inbox = machine
        .command(&arguments.sayso)
        .args(["inbox", "--session", "p", "--json"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let (mut answers, asks) = inbox.stdin.take().zip(inbox.stdout.take()).context("no pipes")?;
    std::thread::spawn(move || -> Result<()> {
        for ask in BufReader::new(asks).lines() {
            answers.write_all(
                format!(
                    "{}\n",
                    json!({ "id": serde_json::from_str::<Value>(&ask?)?["id"], "answer": "once" })
                )
                .as_bytes(),
            )?;
        }
        Ok(())
    });
    let environment = Environment::from_iter([("HOME", machine.0.path().to_string_lossy())]);
    let child = SessionBuilder::new(machine.project()).discover_in(environment).parent("p").build()?;
    let round = |_| {
        std::thread::sleep(Duration::from_millis(10));
        let start = Instant::now();
        ensure!(child.gate_blocking(&ToolCall::shell("make")).is_allowed(), "the parent did not approve");
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };
    let ours = median((0..200).map(round).collect::<Result<_>>()?);
    let peer = arguments
        .reference
        .as_ref()
        .map(|folder| reported(machine.command("node").arg(folder.join("forward.mjs")), "p50_ms="));
    row("A forwarded ask, median", ours, peer.transpose()?, "ms");

    let busy_nanoseconds = || -> Result<f64> {
        let threads = std::fs::read_dir(format!("/proc/{}/task", inbox.id()))?;
        threads
            .map(|thread| {
                Ok(std::fs::read_to_string(thread?.path().join("schedstat"))?
                    .split(' ')
                    .next()
                    .unwrap_or("")
                    .parse::<f64>()?)
            })
            .sum()
    };
    let (before, idle) = (busy_nanoseconds()?, Duration::from_secs(20));
    std::thread::sleep(idle);
    row("An idle inbox", (busy_nanoseconds()? - before) / 1e7 / idle.as_secs_f64(), None, "% of a core");
    inbox.kill()?;
    inbox.wait()?;
    Ok(())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if arguments.bench {
        println!("| Measure | sayso | Peer | Times faster |\n|---|---|---|---|");
        arguments.policy.iter().try_for_each(|policy| batch(&arguments, policy))?;
        if !arguments.corpus.is_empty() {
            presets(&arguments)?;
        }
        hook(&arguments)?;
        forwarding(&arguments)?;
    }
    Ok(())
}
