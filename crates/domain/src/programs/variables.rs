//! Variables and configuration keys that change what a command runs.

use super::Role;
use crate::text::pattern::pattern_matches;

/// Their value is a command.
const COMMANDS: &str = "PAGER *_PAGER MANPAGER EDITOR *_EDITOR VISUAL BROWSER LESSOPEN LESSCLOSE GIT_SSH \
     GIT_SSH_COMMAND GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND *_ASKPASS PROMPT_COMMAND RSYNC_RSH CVS_RSH \
     BASH_FUNC_* RUSTC_WRAPPER RUSTC_WORKSPACE_WRAPPER CARGO_TARGET_*_RUNNER";

/// They choose programs, libraries, start-up files or options that can run code.
const LOADERS: &str = "\
    PATH LD_* DYLD_* GCONV_PATH BASH_ENV BASH_CMDS BASH_ALIASES BASH_LOADABLES_PATH ENV SHELL SHELLOPTS \
    BASHOPTS PS4 ZDOTDIR FPATH HOME XDG_CONFIG_HOME NODE_OPTIONS NODE_PATH NODE_REPL_EXTERNAL_MODULE \
    BUN_OPTIONS npm_config_* NPM_CONFIG_* YARN_* PYTHONPATH PYTHONHOME PYTHONSTARTUP PYTHONUSERBASE \
    PYTHONINSPECT PYTHONBREAKPOINT PYTHONWARNINGS PYTEST_ADDOPTS PYTEST_PLUGINS PERL5OPT PERL5LIB \
    PERLLIB PERL5DB RUBYOPT RUBYLIB BUNDLE_GEMFILE LUA_INIT* LUA_PATH LUA_CPATH PHPRC PHP_INI_SCAN_DIR \
    JAVA_TOOL_OPTIONS _JAVA_OPTIONS JDK_JAVA_OPTIONS JAVA_OPTS JAVA_HOME CLASSPATH MAVEN_OPTS \
    GRADLE_OPTS DOTNET_STARTUP_HOOKS GIT_CONFIG* GIT_EXEC_PATH GIT_DIR GIT_COMMON_DIR GIT_WORK_TREE \
    GIT_TEMPLATE_DIR GIT_ALLOW_PROTOCOL CC CXX LD AR MAKE MAKEFLAGS MAKEFILES GNUMAKEFLAGS RUSTC RUSTDOC \
    RUSTFLAGS RUSTDOCFLAGS CARGO_HOME CARGO_BUILD_RUSTC* CARGO_BUILD_RUSTFLAGS CARGO_ENCODED_RUSTFLAGS \
    CARGO_ALIAS_* CARGO_TARGET_*_LINKER RUSTUP_HOME GOFLAGS GOROOT GOENV TAR_OPTIONS RIPGREP_CONFIG_PATH \
    CURL_HOME WGETRC OPENSSL_CONF PARALLEL PARALLEL_SHELL LESS VIMINIT GEM_HOME GEM_PATH \
    KUBECONFIG HELM_PLUGINS DOCKER_CONFIG AWS_CONFIG_FILE CLOUDSDK_CONFIG CLOUDSDK_PYTHON GH_CONFIG_DIR";

/// The variables that programs which only read, or the C library under them, are known to consult.
const READER_VARIABLES: &str = "\
    GREP_* UGREP_* RIPGREP_* JQ_* TREE_* STDDATA_FD FIND_* BFS_* POSIXLY_CORRECT _POSIX2_VERSION MAGIC \
    DATEMSK LESS* MORE AWK* GAWK_* BAT_* ACK* GZIP BZIP* XZ_* LOCPATH NLSPATH GLIBC_* MALLOC_*";

/// They change at most how output looks, or what a commit records.
const HARMLESS_VARIABLES: &str = "\
    LANG LANGUAGE LC_* TERM COLORTERM COLUMNS LINES TABSIZE *_COLOR *_COLORS CLICOLOR* LSCOLORS \
    TIME_STYLE QUOTING_STYLE *BLOCK_SIZE BLOCKSIZE TREE_CHARSET DEBUG VERBOSE USER NODE_ENV RUST_LOG \
    RUST_BACKTRACE GIT_AUTHOR_* GIT_COMMITTER_* GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT GIT_ADVICE \
    GIT_FLUSH GIT_DIFF_OPTS GIT_MERGE_* GIT_NO_* GIT_LFS_SKIP_* GIT_CURL_VERBOSE GIT_CEILING_DIRECTORIES \
    GIT_LITERAL_PATHSPECS GIT_PROGRESS_DELAY GIT_REFLOG_ACTION";

/// Variables that name files or folders, by what is done to those.
const PATH_VARIABLES: [(Role, &str); 4] = [
    (
        Role::Write,
        "GIT_TRACE* GIT_REDIRECT_STD* LD_DEBUG_OUTPUT MALLOC_TRACE SSLKEYLOGFILE LESSHISTFILE \
         COVERAGE_FILE LLVM_PROFILE_FILE PYTEST_DEBUG_LOG JEST_JUNIT_OUTPUT_FILE TF_LOG_PATH PIP_LOG",
    ),
    (Role::Change, "GIT_INDEX_FILE"),
    (
        Role::Fill,
        "TMPDIR CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR CARGO_BUILD_BUILD_DIR CARGO_INSTALL_ROOT GOBIN \
         GOCACHE GOMODCACHE GOPATH GOTMPDIR GOCOVERDIR GIT_OBJECT_DIRECTORY PYTHONPYCACHEPREFIX \
         PYTEST_DEBUG_TEMPROOT NODE_V8_COVERAGE NODE_COMPILE_CACHE RUFF_CACHE_DIR MYPY_CACHE_DIR \
         UV_CACHE_DIR UV_PROJECT_ENVIRONMENT PIP_CACHE_DIR PIP_TARGET PIP_PREFIX CCACHE_DIR SCCACHE_DIR \
         XDG_CACHE_HOME DESTDIR",
    ),
    (
        Role::ReadList,
        "MAGIC DATEMSK RIPGREP_CONFIG_PATH GIT_CONFIG GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM \
         GIT_GRAFT_FILE GIT_SHALLOW_FILE GIT_ALTERNATE_OBJECT_DIRECTORIES WGETRC MAKEFILES",
    ),
];

/// Pagers and editors that do nothing of their own.
const INERT_COMMANDS: [&str; 4] = ["", ":", "cat", "true"];

const COMMAND_KEYS: &str = "\
    core.pager core.editor core.sshcommand core.fsmonitor core.askpass core.gitproxy pager.* \
    sequence.editor diff.external *.textconv *.command *.cmd *.driver *.clean *.smudge *.process \
    credential*.helper gpg*.program *.uploadpack *.receivepack alias.* proxycommand localcommand \
    knownhostscommand";

const HARMLESS_KEYS: &str = "\
    color.* advice.* user.name user.email core.quotepath core.autocrlf core.abbrev commit.gpgsign \
    tag.gpgsign init.defaultbranch log.showsignature diff.noprefix diff.renames";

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

/// What a program does to the file or folder that the variable names, if it names one.
pub(crate) fn path_variable_role(name: &str) -> Option<Role> {
    if !name.starts_with(|char: char| char.is_ascii_uppercase()) {
        return None;
    }
    PATH_VARIABLES.iter().find(|(_, names)| listed(names, name)).map(|(role, _)| *role)
}

/// Whether a program that only reads is known to do no more with this variable set.
///
/// No such program consults a name in lower case, or one as short as `CI` or `FOO`, other than `TZ`.
pub(crate) fn is_harmless_variable(name: &str) -> bool {
    const LONGEST_PLACEHOLDER: usize = 3;
    name.len() <= LONGEST_PLACEHOLDER
        || !name.contains(|char: char| char.is_ascii_uppercase())
        || listed(HARMLESS_VARIABLES, name)
        // The command or the file is judged instead.
        || holds_command(name)
        || path_variable_role(name).is_some()
}

/// Whether a program that only reads, or git, consults the variable in a way not known to be harmless.
pub(crate) fn steers_reader(name: &str, is_git: bool) -> bool {
    (listed(READER_VARIABLES, name) || (is_git && name.starts_with("GIT_"))) && !is_harmless_variable(name)
}

/// Whether later commands need to know that the variable was set.
pub(crate) fn may_steer_programs(name: &str) -> bool {
    name.contains(|char: char| char.is_ascii_uppercase())
        && (path_variable_role(name).is_some() || steers_reader(name, true))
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
