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

/// Readable. None of them holds a tool's credentials.
pub(super) const TOOLCHAINS: &[&str] = &[
    "$CARGO_HOME/bin",
    "$CARGO_HOME/config.toml",
    "$CONDA_PREFIX",
    "$GOROOT",
    "$JAVA_HOME",
    "$NODE_EXTRA_CA_CERTS",
    "$NVM_DIR",
    "$PYENV_ROOT",
    "$RUSTUP_HOME",
    "$SSL_CERT_FILE",
    "$VIRTUAL_ENV",
    "~/.asdf",
    "~/.bun/bin",
    "~/.cache/ms-playwright",
    "~/.cargo/bin",
    "~/.cargo/config.toml",
    "~/.cargo/env",
    "~/.conda/envs",
    "~/.config/go/env",
    "~/.config/mise/config.toml",
    "~/.deno/bin",
    "~/.local/bin",
    "~/.local/lib",
    "~/.local/share/fnm",
    "~/.local/share/mise",
    "~/.local/share/pipx",
    "~/.local/share/uv/python",
    "~/.local/share/uv/tools",
    "~/.nvm",
    "~/.pyenv",
    "~/.rbenv",
    "~/.rustup",
    "~/.sdkman",
    "~/.tool-versions",
    "~/.virtualenvs",
    "~/.volta",
    "~/anaconda3",
    "~/go/bin",
    "~/miniconda3",
    "~/miniforge3",
];

/// Readable beside each `bin` folder on `PATH`.
pub(super) const BESIDE_PROGRAMS: [&str; 4] = ["include", "lib", "lib64", "libexec"];

/// Writable where they exist.
pub(super) const CACHES: &[&str] = &[
    "$CARGO_HOME/.global-cache",
    "$CARGO_HOME/.package-cache",
    "$CARGO_HOME/.package-cache-mutate",
    "$CARGO_TARGET_DIR",
    "$GOCACHE",
    "$GOMODCACHE",
    "$GOPATH/pkg",
    "~/.cache/ccache",
    "~/.cache/deno",
    "~/.cache/go-build",
    "~/.cache/golangci-lint",
    "~/.cache/node",
    "~/.cache/node-gyp",
    "~/.cache/pip",
    "~/.cache/pnpm",
    "~/.cache/pypoetry",
    "~/.cache/sccache",
    "~/.cache/uv",
    "~/.cache/yarn",
    "~/.cargo/.global-cache",
    "~/.cargo/.package-cache",
    "~/.cargo/.package-cache-mutate",
    "~/.gradle/caches",
    "~/.gradle/wrapper",
    "~/.nuget/packages",
    "~/.yarn/berry/cache",
];

/// Writable. Their tools fail if they cannot make them, so a missing one is scratch.
pub(super) const NEEDED_CACHES: [&str; 9] = [
    "$CARGO_HOME/git",
    "$CARGO_HOME/registry",
    "~/.bun/install/cache",
    "~/.cargo/git",
    "~/.cargo/registry",
    "~/.local/share/pnpm/store",
    "~/.m2/repository",
    "~/.npm",
    "~/go/pkg",
];

/// Scratch, so that any tool can keep something for the length of a call.
pub(super) const SCRATCH: [&str; 3] = ["$XDG_CACHE_HOME", "~/.cache", "~/.gradle"];

/// Writable if the policy allows it, and scratch otherwise.
pub(super) const TEMPORARY: [&str; 3] = ["$TMPDIR", "/tmp", "/var/tmp"];

/// No rule or call opens anything in these, which hold devices, processes and sockets.
pub(super) const NEVER_OPENED: [&str; 4] = ["/dev", "/proc", "/run", "/sys"];
