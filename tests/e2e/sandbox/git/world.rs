//! A user, a project and its servers, in namespaces of their own.

use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use crate::sandbox::machine::{Machine, User, eventually, succeed};
use crate::support::scratch::{Ran, finish};

pub(super) const PASSWORD: &str = "correct-horse-7";
const INSIDE: &str = "SAYSO_TEST_HAS_OWN_NAMESPACES";
const DATE: &str = "2024-01-02T03:04:05Z";

/// If this is not so yet, it runs the test again with only a loopback, and mounts and processes of its own.
pub(super) fn in_own_namespaces() -> bool {
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let mut again = Command::new("unshare");
    again.args(["--net", "--mount", "--pid", "--fork", "--mount-proc", "--kill-child", "sh", "-c"]);
    again.args([r#"ip link set lo up && "$@"; exit"#, "sh"]).arg(std::env::current_exe().unwrap());
    again.args([std::thread::current().name().unwrap(), "--exact", "--ignored"]);
    let kept = std::env::vars().filter(|(name, _)| name.starts_with("SAYSO_"));
    again.env_clear().envs(kept).env(INSIDE, "1").env("PATH", "/usr/sbin:/usr/bin:/bin");
    let done = again.output().unwrap();
    let printed = String::from_utf8_lossy(&done.stdout) + String::from_utf8_lossy(&done.stderr);
    assert!(printed.contains(" 1 passed"), "{printed}");
    false
}

pub(super) struct World {
    pub machine: Machine,
    hosts: PathBuf,
    servers: Vec<Child>,
}

impl World {
    pub(super) fn new() -> Self {
        let hosts =
            std::env::var("SAYSO_HOSTS").expect("set SAYSO_HOSTS to a folder made by .ci/install-hosts");
        let hosts = std::fs::canonicalize(hosts).unwrap();
        let machine = Machine::new(User::Own);
        let network = json!({ "localhost:8443": "allow", "127.0.0.1:2222": "allow" });
        let sandbox = json!({ "enabled": true, "read": [hosts.join("git-hooks")] });
        machine
            .set_policy(json!({ "sandbox": sandbox, "undo": false, "permission": { "network": network } }));
        let mut world = Self { machine, hosts, servers: Vec::new() };
        // `ssh` finds the home folder by the list of users.
        world.user(
            r#"cd ~/.. && printf 'root:x:0:0::%s:/bin/sh\nsshd:x:99:99::/:/bin/false\n' "$HOME" > passwd
            echo 'root:*:19000::::::' > shadow
            mount --bind passwd /etc/passwd && mount --bind shadow /etc/shadow
            mount -t tmpfs none /run && mkdir -m 755 /run/sshd"#,
        );
        world.user(include_str!("world.sh"));
        world.machine.scratch.write("server.py", include_str!("server.py"));
        for server in
            ["exec /usr/sbin/sshd -D -f ~/served/sshd_config", "exec python3 ~/../server.py ~/served"]
        {
            let mut command = world.shell(server);
            command.env("PASSWORD", PASSWORD).current_dir("/").stdout(Stdio::null()).stderr(Stdio::null());
            world.servers.push(command.spawn().unwrap());
        }
        eventually("the servers listen", || {
            [2222, 8443].iter().all(|it| TcpStream::connect(("127.0.0.1", *it)).is_ok())
        });
        world.user("cp -a ~ ~/../template");
        world
    }

    pub(super) fn reset(&self) {
        succeed(
            self.shell("gpgconf --kill all; cd ~/.. && rm -rf home && cp -a template home").current_dir("/"),
        );
    }

    fn shell(&self, script: &str) -> Command {
        let mut command = self.machine.bare(script);
        command.env("PATH", format!("/usr/bin:/bin:{}", self.hosts.join("node/bin").display()));
        command.env("GIT_AUTHOR_DATE", DATE).env("GIT_COMMITTER_DATE", DATE).env("GIT_EDITOR", "true");
        command
    }

    /// Runs `script`, which must succeed, as the user would.
    #[track_caller]
    pub(super) fn user(&self, script: &str) -> String {
        let mut command = self.shell(&format!("set -e\n{script}"));
        succeed(command.env("PASSWORD", PASSWORD).env("HOOKS", self.hosts.join("git-hooks")))
    }

    /// A call that starts with `in FOLDER: ` is made by an agent that was started there.
    fn split<'a>(&self, call: &'a str) -> (PathBuf, &'a str) {
        let (folder, call) =
            call.strip_prefix("in ").and_then(|it| it.split_once(": ")).unwrap_or(("", call));
        (self.machine.path(folder), call)
    }

    pub(super) fn bare(&self, call: &str) -> Ran {
        let (folder, call) = self.split(call);
        finish(self.shell(call).current_dir(folder), "")
    }

    /// Runs `call` as Claude Code would, with a yes to any prompt. It must be confined.
    #[track_caller]
    pub(super) fn agent(&self, session: &str, call: &str) -> Ran {
        let (folder, call) = self.split(call);
        let reply = self.machine.hook_reply(session, &folder, call);
        let wrapped = reply["updatedInput"]["command"].as_str();
        finish(
            self.shell(wrapped.unwrap_or_else(|| panic!("`{call}` is not confined: {reply}")))
                .current_dir(folder),
            "",
        )
    }
}

impl Drop for World {
    fn drop(&mut self) {
        for server in &mut self.servers {
            server.kill().and_then(|()| server.wait()).ok();
        }
    }
}
