//! Measures `sayso run` beside bubblewrap and Codex's sandbox, in turns and in one run.
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;

const BUBBLEWRAP: &str =
    "bwrap --ro-bind / / --dev /dev --proc /proc --bind . . --unshare-all --die-with-parent --";
/// Codex's counterpart of our plan: the project is writable, and no `.env` file in it can be read.
const CODEX_CONFIG: &str = r#"
default_permissions = "measured"
[permissions.measured]
extends = ":workspace"
[permissions.measured.filesystem.":workspace_roots"]
"**/*.env" = "deny"
"#;

#[derive(Parser)]
struct Arguments {
    /// The codex binary
    #[arg(long)]
    codex: Option<PathBuf>,
    /// The sayso binary
    #[arg(long, default_value = env!("CARGO_BIN_EXE_sayso"))]
    sayso: PathBuf,
    /// How many files the large project holds
    #[arg(long, default_value_t = 200_000)]
    files: usize,
    /// How often each start-up is timed. Slower things are timed less often
    #[arg(long, default_value_t = 101)]
    rounds: usize,
    /// Passed by `cargo bench`. Without it, as under `cargo test`, nothing is measured
    #[arg(long)]
    bench: bool,
}

/// A home folder with a repository in it, outside the temporary folders.
struct Machine {
    home: tempfile::TempDir,
}

impl Machine {
    fn new() -> Result<Self> {
        let machine = Self { home: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))? };
        machine.write(".config/sayso/config.json", r#"{ "extends": ["preset:standard"] }"#)?;
        machine.write(".codex/config.toml", CODEX_CONFIG)?;
        machine.write("project/.env", "KEY=value")?;
        machine.seconds(&words("git init -q"))?;
        Ok(machine)
    }

    fn write(&self, path: &str, content: &str) -> Result<()> {
        let path = self.home.path().join(path);
        path.parent().map(std::fs::create_dir_all).transpose()?;
        Ok(std::fs::write(path, content)?)
    }

    /// One file in forty is the project's own, and each folder holds ten.
    fn add_files(&self, count: usize) -> Result<()> {
        for number in 0..count {
            let top = if number < count / 40 { "src" } else { "node_modules" };
            self.write(&format!("project/{top}/p{}/m{}/f{number}.js", number / 100, number / 10), "")?;
        }
        Ok(())
    }

    fn seconds(&self, words: &[OsString]) -> Result<f64> {
        let toolchain = Path::new(env!("CARGO")).parent().unwrap_or(Path::new("/usr/bin"));
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.home.path().join("project")).stdin(Stdio::null());
        command
            .env_clear()
            .env("HOME", self.home.path())
            .env("PATH", format!("{}:/usr/bin:/bin", toolchain.display()));
        let start = Instant::now();
        let status = command.status()?;
        ensure!(status.success(), "{words:?} ended with {status}");
        Ok(start.elapsed().as_secs_f64())
    }

    /// Prints the median of each way of running `program`, and how the first compares.
    fn compare(
        &self,
        title: &str,
        ways: &[(&str, Vec<OsString>)],
        program: &[OsString],
        rounds: usize,
    ) -> Result<()> {
        let mut times = vec![Vec::new(); ways.len()];
        for _ in 0..rounds {
            for ((_, launcher), samples) in ways.iter().zip(&mut times) {
                samples.push(self.seconds(&[launcher, program].concat())?);
            }
        }
        let medians: Vec<f64> = times.into_iter().map(median).collect();
        for ((name, _), time) in ways.iter().zip(&medians) {
            println!("| {title} | {name} | {:.1} ms | {:.3} |", time * 1e3, medians[0] / time);
        }
        Ok(())
    }
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied().unwrap_or(f64::NAN)
}

fn words(line: &str) -> Vec<OsString> {
    line.split(' ').map(OsString::from).collect()
}

fn launcher(binary: &Path, arguments: &str) -> Result<Vec<OsString>> {
    Ok([vec![binary.canonicalize()?.into()], words(arguments)].concat())
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if !arguments.bench {
        return Ok(());
    }
    let machine = Machine::new()?;
    let ours = ("sayso run", launcher(&arguments.sayso, "run --")?);
    let project = machine.home.path().join("project");
    let in_project = |word: OsString| if word == "." { project.clone().into() } else { word };
    let mut ways =
        vec![ours.clone(), ("bubblewrap", words(BUBBLEWRAP).into_iter().map(in_project).collect())];
    if let Some(codex) = &arguments.codex {
        ways.push(("codex sandbox", launcher(codex, "sandbox --")?));
    }
    println!("| Work | Under | Median | sayso's share |\n|---|---|---|---|");
    machine.compare("`true`", &ways, &words("true"), arguments.rounds)?;

    let functions = (0..3000)
        .map(|number| format!("pub fn f{number}(n: u64) -> String {{ format!(\"{{n}} {number}\") }}\n"));
    machine.write("project/src/lib.rs", &functions.collect::<String>())?;
    machine.write("project/Cargo.toml", "[package]\nname = \"built\"\nedition = \"2024\"\n[workspace]\n")?;
    let build = ["sh", "-c", "rm -rf target && cargo build -q"].map(OsString::from);
    machine.compare(
        "`cargo build`",
        &[ours, ("nothing", Vec::new())],
        &build,
        arguments.rounds.div_ceil(5),
    )?;

    machine.add_files(arguments.files)?;
    let title = format!("`true`, {} files", arguments.files);
    machine.compare(&title, &ways, &words("true"), arguments.rounds.div_ceil(5))
}
