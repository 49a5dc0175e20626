//! Variables and configuration keys that change what a command runs.

use crate::pattern::pattern_matches;

/// Their value is a command.
const COMMANDS: &str = "PAGER *_PAGER MANPAGER EDITOR *_EDITOR VISUAL BROWSER LESSOPEN LESSCLOSE GIT_SSH \
    GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND *_ASKPASS PROMPT_COMMAND RSYNC_RSH CVS_RSH BASH_FUNC_* \
    RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER CARGO_TARGET_*_RUNNER";

/// They choose programs, libraries, start-up files or options that can run code.
const LOADERS: &str = "PATH LD_* DYLD_* GCONV_PATH BASH_ENV BASH_CMDS BASH_ALIASES BASH_LOADABLES_PATH ENV SHELL \
    SHELLOPTS BASHOPTS PS4 ZDOTDIR FPATH HOME XDG_CONFIG_HOME NODE_OPTIONS NODE_PATH NODE_REPL_EXTERNAL_MODULE \
    BUN_OPTIONS npm_config_* NPM_CONFIG_* YARN_* PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE PYTHONINSPECT \
    PYTHONBREAKPOINT PYTHONWARNINGS PYTEST_ADDOPTS PYTEST_PLUGINS PERL5OPT PERL5LIB PERLLIB PERL5DB RUBYOPT RUBYLIB \
    BUNDLE_GEMFILE LUA_INIT* LUA_PATH LUA_CPATH PHPRC PHP_INI_SCAN_DIR JAVA_TOOL_OPTIONS _JAVA_OPTIONS \
    JDK_JAVA_OPTIONS JAVA_OPTS JAVA_HOME CLASSPATH MAVEN_OPTS GRADLE_OPTS DOTNET_STARTUP_HOOKS GIT_CONFIG* \
    GIT_EXEC_PATH GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE GIT_TEMPLATE_DIR GIT_ALLOW_PROTOCOL CC CXX LD AR MAKE \
    MAKEFLAGS MAKEFILES GNUMAKEFLAGS RUSTC RUSTDOC RUSTFLAGS RUSTDOCFLAGS CARGO_HOME CARGO_BUILD_RUSTC* \
    CARGO_BUILD_RUSTFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_ALIAS_* CARGO_TARGET_*_LINKER RUSTUP_HOME GOFLAGS GOROOT \
    GOENV TAR_OPTIONS RIPGREP_CONFIG_PATH CURL_HOME WGETRC OPENSSL_CONF PARALLEL PARALLEL_SHELL LESS VIMINIT";

/// Pagers and editors that do nothing of their own.
const INERT_COMMANDS: [&str; 4] = ["", ":", "cat", "true"];

const COMMAND_KEYS: &str = "core.pager core.editor core.sshcommand core.fsmonitor core.askpass core.gitproxy \
    pager.* sequence.editor diff.external *.textconv *.command *.cmd *.driver *.clean *.smudge *.process \
    credential*.helper gpg*.program *.uploadpack *.receivepack alias.* proxycommand localcommand knownhostscommand";

const HARMLESS_KEYS: &str = "color.* advice.* user.name user.email core.quotepath core.autocrlf core.abbrev \
    commit.gpgsign tag.gpgsign init.defaultbranch log.showsignature diff.noprefix diff.renames";

fn listed(patterns: &str, name: &str) -> bool {
    let could_fit =
        |pattern: &&str| pattern.starts_with('*') || pattern.bytes().next() == name.bytes().next();
    patterns.split_ascii_whitespace().filter(could_fit).any(|pattern| pattern_matches(pattern, name))
}

/// Whether setting `name` to `value` can make a command run other code.
pub(crate) fn changes_what_runs(name: &str, value: &str) -> bool {
    let could_be_listed = name.starts_with("npm_") || name.contains(|char: char| char.is_ascii_uppercase());
    could_be_listed && (listed(LOADERS, name) || (holds_command(name) && !INERT_COMMANDS.contains(&value)))
}

pub(crate) fn holds_command(name: &str) -> bool {
    listed(COMMANDS, name)
}

/// Whether the value of this git or ssh key is a command.
pub(crate) fn config_runs_command(key: &str) -> bool {
    listed(COMMAND_KEYS, &key.to_ascii_lowercase())
}

/// Whether `git -c key=value` cannot change what runs.
pub(crate) fn is_harmless_config(setting: &str) -> bool {
    let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
    let key = key.to_ascii_lowercase();
    listed(HARMLESS_KEYS, &key) || (listed("core.pager core.editor", &key) && INERT_COMMANDS.contains(&value))
}
