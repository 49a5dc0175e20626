//! A real NATS server, with the configuration that docs/relays.md gives.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use sayso::nats::{Nats, Settings};

use crate::support::inbox::wait_until;
use crate::support::running::Running;
use crate::support::scratch::{Scratch, fixture};

pub(super) const AGENT: &str = "ci-7:agents-secret";
pub(super) const PERSON: &str = "ada:persons-secret";
/// Debian puts the server in /usr/sbin.
pub(super) const PATH: &str = "/usr/sbin:/usr/bin:/sbin:/bin";

pub(super) fn documented_config() -> String {
    let page = fixture("../docs/relays.md");
    page.split("```conf\n").nth(1).unwrap().split("```").next().unwrap().to_owned()
}

pub(super) fn config_without_tls() -> String {
    documented_config().lines().filter(|line| !line.starts_with("tls")).collect::<Vec<_>>().join("\n")
}

pub(super) struct Server {
    process: Option<Running>,
    command: Command,
    pub address: String,
    pub scratch: Scratch,
}

impl Server {
    pub(super) fn start() -> Self {
        Self::on_loopback(Scratch::new(), &config_without_tls())
    }

    pub(super) fn on_loopback(scratch: Scratch, config: &str) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let command = scratch.program("nats-server");
        Self::with_command(scratch, command, &address, config)
    }

    pub(super) fn with_command(scratch: Scratch, mut command: Command, address: &str, config: &str) -> Self {
        let config = scratch.write("server.conf", format!("listen: {address}\n{config}"));
        command.env("PATH", PATH).arg("--config").arg(config).arg("--log").arg(scratch.place("log"));
        for (variable, account) in [("CI_7_PASSWORD", AGENT), ("ADA_PASSWORD", PERSON)] {
            command.env(variable, account.split_once(':').unwrap().1);
        }
        command.stderr(Stdio::inherit());
        let mut server = Self { process: None, command, address: address.to_owned(), scratch };
        server.resume();
        server
    }

    pub(super) fn kill(&mut self) {
        self.process = None;
    }

    pub(super) fn resume(&mut self) {
        self.scratch.write("log", "");
        let mut process = Running(self.command.spawn().expect("run .ci/install-programs first"));
        wait_until("nats-server listens", || {
            assert!(process.0.try_wait().unwrap().is_none(), "it ended: {}", self.scratch.read("log"));
            self.scratch.read("log").contains("Server is ready")
        });
        self.process = Some(process);
    }

    pub(super) fn url(&self) -> String {
        format!("nats://{}", self.address)
    }

    pub(super) fn connect(&self, account: &str) -> Nats {
        let mut settings = Settings::new(&self.url()).unwrap();
        settings.credentials = Some(account.parse().unwrap());
        Nats::connect(&settings, |_| {}).unwrap()
    }
}
