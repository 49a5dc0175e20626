//! What programs need in order to run at all. A leading `~` is the home folder, and `$NAME` a variable.

/// Readable.
pub(super) const SYSTEM: [&str; 17] = [
    "/bin",
    "/etc",
    "/gnu/store",
    "/home/linuxbrew/.linuxbrew",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix",
    "/opt",
    "/proc",
    "/run/current-system",
    "/sbin",
    "/snap",
    "/sys",
    "/usr",
    "/var/cache/fontconfig",
    "/var/lib/dpkg",
];

/// Masked, because root owns them and so needs no privilege to read them.
pub(super) const SYSTEM_SECRETS: [&str; 9] = [
    "/etc/NetworkManager/system-connections",
    "/etc/gshadow",
    "/etc/gshadow-",
    "/etc/krb5.keytab",
    "/etc/shadow",
    "/etc/shadow-",
    "/etc/ssh",
    "/etc/ssl/private",
    "/etc/wireguard",
];

/// Writable if the policy allows it, and scratch otherwise.
pub(super) const TEMPORARY: [&str; 3] = ["$TMPDIR", "/tmp", "/var/tmp"];

/// No rule or call opens anything in these, which hold devices, processes and sockets.
pub(super) const NEVER_OPENED: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];
