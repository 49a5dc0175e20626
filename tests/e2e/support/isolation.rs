//! Gives a test a network and mounts of its own.

use std::path::PathBuf;
use std::process::Command;

use rustix::process::geteuid;

/// It names the mount namespace that the test has left.
pub(crate) const INSIDE: &str = "SAYSO_TEST_IS_ISOLATED";

/// Runs the calling test again in a new network and mount namespace, and calls `test` there.
pub(crate) fn in_own_network(test: impl FnOnce()) {
    if std::env::var_os(INSIDE).is_some() {
        assert_eq!(network_interfaces(), ["lo"]);
        return test();
    }
    let output = Command::new("unshare")
        .args((!geteuid().is_root()).then_some("--map-root-user"))
        .args([
            "--net",
            "--mount",
            "sh",
            "-c",
            r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@""#,
            "sh",
        ])
        .arg(std::env::current_exe().unwrap())
        .args([std::thread::current().name().unwrap(), "--exact", "--include-ignored", "--nocapture"])
        .env(INSIDE, mount_namespace())
        .output()
        .expect("these tests need `unshare`");
    let (stdout, stderr) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success() && stdout.contains(" 1 passed"), "{stdout}\n{stderr}");
}

pub(crate) fn mount_namespace() -> PathBuf {
    std::fs::read_link("/proc/self/ns/mnt").unwrap()
}

/// The interfaces that are up. Some kernels put idle tunnel devices in every namespace.
fn network_interfaces() -> Vec<String> {
    let listing = Command::new("ip")
        .env("PATH", "/usr/bin:/bin:/usr/sbin:/sbin")
        .args(["-brief", "link", "show", "up"])
        .output()
        .unwrap();
    let listing = String::from_utf8_lossy(&listing.stdout);
    listing.lines().filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect()
}
