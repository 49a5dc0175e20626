//! Measures the sandbox's network on loopback: a published port beside a direct one, and the proxy's memory.
#![allow(clippy::print_stdout, reason = "a benchmark shows its results")]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const SAYSO: &str = env!("CARGO_BIN_EXE_sayso");
const CHUNK: usize = 128 << 10;
const CHUNKS: usize = 8 << 10;
const ROUNDS: usize = 9;
const CONNECTIONS: usize = 1000;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["send"] => send(),
        ["hold", port] => hold(port),
        // Without it, as under `cargo test`, nothing is measured.
        ["--bench"] => throughput().and_then(|()| memory()),
        _ => Ok(()),
    }
}

/// The server's part: it prints its port, and sends a gibibyte to each client.
fn send() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("{}", listener.local_addr()?.port());
    let chunk = vec![1; CHUNK];
    for client in listener.incoming() {
        let mut client = client?;
        (0..CHUNKS).try_for_each(|_| client.write_all(&chunk))?;
    }
    Ok(())
}

/// The client's part: it opens tunnels, takes one chunk through each, says so, and keeps them open.
fn hold(port: &str) -> Result<()> {
    let proxy = std::env::var("HTTP_PROXY")?;
    let mut tunnels = Vec::new();
    for _ in 0..CONNECTIONS {
        let mut tunnel = TcpStream::connect(proxy.trim_start_matches("http://"))?;
        write!(tunnel, "CONNECT localhost:{port} HTTP/1.1\r\n\r\n")?;
        tunnel.read_exact(&mut vec![0; CHUNK])?;
        tunnels.push(tunnel);
    }
    println!("held");
    std::io::stdin().read_line(&mut String::new())?;
    Ok(())
}

/// This program in another part, in a home folder of its own.
struct Part {
    home: tempfile::TempDir,
    child: Child,
    first_line: String,
}

impl Part {
    fn start(launcher: &[&str], arguments: &[&str], policy: &str) -> Result<Self> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        std::fs::create_dir(home.path().join("project"))?;
        std::fs::create_dir_all(home.path().join(".config/sayso"))?;
        std::fs::write(home.path().join(".config/sayso/config.json"), policy)?;
        let mut command = in_home("env", home.path());
        command.args(launcher).arg(std::env::current_exe()?).args(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let first_line = BufReader::new(child.stdout.take().context("no output")?).lines().next();
        Ok(Self { home, child, first_line: first_line.context("it said nothing")?? })
    }
}

impl Drop for Part {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        let _ = in_home(SAYSO, self.home.path()).args(["stop", "--all"]).output();
    }
}

fn in_home(program: &str, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("HOME", home).env("PATH", "/usr/bin:/bin").current_dir(home.join("project"));
    command
}

fn throughput() -> Result<()> {
    let policy = r#"{ "extends": ["preset:standard"] }"#;
    let servers =
        [Part::start(&[], &["send"], policy)?, Part::start(&[SAYSO, "run", "--"], &["send"], policy)?];
    // The port opens a moment after the server listens.
    std::thread::sleep(Duration::from_secs(1));
    let mut rates = [Vec::new(), Vec::new()];
    let mut buffer = vec![0; CHUNK];
    for _ in 0..ROUNDS {
        for (server, rates) in servers.iter().zip(&mut rates) {
            let start = Instant::now();
            let mut stream = TcpStream::connect(format!("127.0.0.1:{}", server.first_line))?;
            (0..CHUNKS).try_for_each(|_| stream.read_exact(&mut buffer))?;
            rates.push((CHUNK * CHUNKS) as f64 / 1e9 / start.elapsed().as_secs_f64());
        }
    }
    let [direct, published] = rates.map(|mut rates| {
        rates.sort_by(f64::total_cmp);
        rates[ROUNDS / 2]
    });
    println!("direct: {direct:.2} GB/s, published: {published:.2} GB/s, share: {:.2}", published / direct);
    Ok(())
}

fn memory() -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let port = listener.local_addr()?.port().to_string();
    let server = std::thread::spawn(move || {
        let serve = |client: std::io::Result<TcpStream>| {
            client.and_then(|mut it| it.write_all(&[1; CHUNK]).map(|()| it))
        };
        listener.incoming().take(CONNECTIONS).map(serve).collect::<Vec<_>>()
    });
    let rules = format!(r#"{{ "network": {{ "localhost:{port}": "allow" }} }}"#);
    let policy = format!(r#"{{ "extends": ["preset:standard"], "permission": {rules} }}"#);
    let client = Part::start(&[SAYSO, "run", "--"], &["hold", &port], &policy)?;
    let held = server.join().unwrap_or_default();
    ensure!(client.first_line == "held" && held.iter().flatten().count() == CONNECTIONS, "not all are held");

    // The keeper holds the proxy. Its command line names the project, and no other such process is as large.
    let home = client.home.path().to_string_lossy();
    let processes = std::fs::read_dir("/proc")?.flatten().map(|entry| entry.path());
    let read = |process: &Path, name| std::fs::read_to_string(process.join(name)).unwrap_or_default();
    let peaks = processes.filter(|it| read(it, "cmdline").contains(&*home)).filter_map(|process| {
        read(&process, "status").split_once("VmHWM:")?.1.split_whitespace().next()?.parse::<f64>().ok()
    });
    let peak = peaks.max_by(f64::total_cmp).context("no keeper was found")?;
    println!("{CONNECTIONS} connections: the keeper's peak is {:.1} MB", peak * 1024.0 / 1e6);
    Ok(())
}
