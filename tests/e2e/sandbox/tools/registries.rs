//! A user behind a proxy, whose packages come from registries of their own.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::agent::{Agent, Way};
use crate::support::running::Running;
use crate::support::scratch::{Scratch, finish, fixture};

/// Both are in the servers' script too.
pub(super) const TOKEN: &str = "Zq9RegistryT0ken";
pub(super) const PROXY_PASSWORD: &str = "Zq9Pr0xyPassword";
/// The start of `dev:` and the token, in base64.
const ENCODED_LOGIN: &str = "ZGV2OlpxOVJl";

const MAKE_CERTIFICATES: &str = "key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'
    openssl req -x509 $key -subj /CN=company -addext keyUsage=keyCertSign -keyout root.key -out root.pem
    openssl req -x509 $key -subj /CN=packages.test -addext subjectAltName=DNS:packages.test \
        -addext basicConstraints=CA:FALSE -CA root.pem -CAkey root.key -keyout server.key -out server.pem
    cat server.key >> server.pem";

pub(super) struct Registries {
    folder: Scratch,
    hosts: PathBuf,
    /// That of the registry on loopback, which needs no login.
    pub open_port: u16,
    pub proxy_port: u16,
    _servers: Running,
}

impl Registries {
    pub(super) fn start() -> Self {
        let hosts =
            std::env::var_os("SAYSO_HOSTS").expect("set SAYSO_HOSTS, and run .ci/install-tools on it");
        let hosts = PathBuf::from(hosts);
        let folder = Scratch::new();
        let made = finish(folder.program("sh").args(["-ec", MAKE_CERTIFICATES]), "");
        assert_eq!(made.code, 0, "{made:?}");
        let mut python = folder.program("python3");
        python.args(["-c", &fixture("fixtures/tools/servers.py")]).arg(hosts.join("tools/served")).arg(".");
        let mut servers = Running(python.stderr(std::process::Stdio::inherit()).spawn().unwrap());
        let ports = BufReader::new(servers.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (open, proxy) = ports.split_once(' ').unwrap();
        Self {
            folder,
            hosts,
            open_port: open.parse().unwrap(),
            proxy_port: proxy.parse().unwrap(),
            _servers: servers,
        }
    }

    /// One whose home folder is new, but for the company's certificate.
    pub(super) fn agent(&self, way: Way) -> Agent {
        let mut agent = Agent::new(way);
        agent.write("../company.pem", self.folder.read("home/project/root.pem"));
        let folders = ["node/bin", "tools/programs/bin", "tools/managers/node_modules/.bin"];
        let folders = folders.map(|folder| self.hosts.join(folder).display().to_string()).join(":");
        let rust = Path::new(env!("CARGO")).parent().unwrap().display();
        agent.set("PATH", format!("{folders}:{rust}:/usr/bin:/bin"));
        agent.set("HTTPS_PROXY", format!("http://dev:{PROXY_PASSWORD}@127.0.0.1:{}", self.proxy_port));
        agent.set("NO_PROXY", "localhost,127.0.0.1");
        agent
    }

    /// Puts Bun, conda, Gradle, Poetry and Ruby first on the agent's `PATH`.
    pub(super) fn add_more_programs(&self, agent: &mut Agent) {
        agent.set("PATH", format!("{}:/usr/bin:/bin", self.hosts.join("tools/more/bin").display()));
    }

    /// Does `task` bare and then confined, and returns what the user was asked.
    ///
    /// Both ways must give the same result, and that must hold `expected`.
    pub(super) fn compare(&self, expected: &[&str], task: impl Fn(&mut Agent) -> Vec<String>) -> Vec<String> {
        let [(bare, _), (confined, prompts)] = [Way::Bare, Way::Confined].map(|way| {
            let mut agent = self.agent(way);
            let result = task(&mut agent).concat().replace(agent.scratch.root.to_str().unwrap(), "");
            let prompts = agent.prompts.take();
            assert_eq!(logins_in_reach(agent), [""; 0], "after the task was done {way:?}");
            (result, prompts)
        });
        assert_eq!(bare, confined);
        expected.iter().for_each(|text| assert!(confined.contains(text), "no `{text}` in:\n{confined}"));
        prompts
    }
}

/// The lines with a login that a confined script finds. A tool that ran outside may have left one in its cache.
fn logins_in_reach(mut agent: Agent) -> Vec<String> {
    (agent.way, agent.folder) = (Way::Confined, ".");
    agent.write("look.sh", "env; grep -rsa --exclude-dir=node_modules -e Zq9 -e ZGV2OlpxOV ~");
    let seen = agent.bash("sh look.sh | strings").output;
    assert!(seen.contains("PATH="), "{seen}");
    let is_secret = |line: &&str| [TOKEN, PROXY_PASSWORD, ENCODED_LOGIN].iter().any(|it| line.contains(it));
    seen.lines().filter(is_secret).map(str::to_owned).collect()
}
