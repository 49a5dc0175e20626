//! Where each tool keeps its settings, caches and installed programs, and how it is told of a proxy.

use super::row::{AddressNotes, Tool};
use crate::plan::copies::Syntax::{Ini, Script, Spaced, Toml, Xml, Yaml};

/// What a variable in these paths stands for if it is not set.
pub(in crate::plan) const USUAL_FOLDERS: [(&str, &str); 25] = [
    ("ASDF_DATA_DIR", "~/.asdf"),
    ("BUNDLE_USER_HOME", "~/.bundle"),
    ("BUN_INSTALL", "~/.bun"),
    ("CARGO_HOME", "~/.cargo"),
    ("CYPRESS_CACHE_FOLDER", "$XDG_CACHE_HOME/Cypress"),
    ("FNM_DIR", "$XDG_DATA_HOME/fnm"),
    ("GOCACHE", "$XDG_CACHE_HOME/go-build"),
    ("GOENV", "$XDG_CONFIG_HOME/go/env"),
    ("GOPATH", "~/go"),
    ("GRADLE_USER_HOME", "~/.gradle"),
    ("MISE_DATA_DIR", "$XDG_DATA_HOME/mise"),
    ("NVM_DIR", "~/.nvm"),
    ("PLAYWRIGHT_BROWSERS_PATH", "$XDG_CACHE_HOME/ms-playwright"),
    ("PNPM_HOME", "$XDG_DATA_HOME/pnpm"),
    ("POETRY_CONFIG_DIR", "$XDG_CONFIG_HOME/pypoetry"),
    ("PRE_COMMIT_HOME", "$XDG_CACHE_HOME/pre-commit"),
    ("PUPPETEER_CACHE_DIR", "~/.cache/puppeteer"),
    ("PYENV_ROOT", "~/.pyenv"),
    ("RUSTUP_HOME", "~/.rustup"),
    ("UV_PYTHON_INSTALL_DIR", "$XDG_DATA_HOME/uv/python"),
    ("UV_TOOL_DIR", "$XDG_DATA_HOME/uv/tools"),
    ("XDG_CACHE_HOME", "~/.cache"),
    ("XDG_CONFIG_HOME", "~/.config"),
    ("XDG_DATA_HOME", "~/.local/share"),
    ("XDG_STATE_HOME", "~/.local/state"),
];

const PROXY: &str = "http://127.0.0.1:{port}";
/// Node 22 warns at each start that its proxy support is new. Older ones refuse the option that would silence that.
const QUIET_NODE: &str = "for (const print of process.listeners('warning')) {
  process.removeListener('warning', print);
  process.on('warning', warning => warning.code === 'UNDICI-EHPA' || print(warning));
}
";
const NPM_HOSTS: &[&str] = &["registry.npmjs.org", "registry.yarnpkg.com"];
const PYTHON_HOSTS: &[&str] = &["pypi.org"];
const MAVEN_HOSTS: &[&str] = &["repo.maven.apache.org", "repo1.maven.org"];

pub(in crate::plan) const TOOLS: &[Tool] = &[
    Tool {
        // Most programs read these.
        proxy_variables: &[
            ("ALL_PROXY", PROXY),
            ("HTTPS_PROXY", PROXY),
            ("HTTP_PROXY", PROXY),
            ("NO_PROXY", "localhost,127.0.0.1,::1,0.0.0.0"),
            ("all_proxy", PROXY),
            ("http_proxy", PROXY),
            ("https_proxy", PROXY),
            ("no_proxy", "localhost,127.0.0.1,::1,0.0.0.0"),
        ],
        root_variables: &["CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"],
        installed: &["~/.local/bin", "~/.local/lib"],
        library_variables: &[
            "CLASSPATH",
            "CMAKE_PREFIX_PATH",
            "CPATH",
            "GEM_PATH",
            "LD_LIBRARY_PATH",
            "LIBRARY_PATH",
            "NODE_PATH",
            "PERL5LIB",
            "PKG_CONFIG_PATH",
            "PYTHONPATH",
            "RUBYLIB",
        ],
        optional_caches: &["$XDG_CACHE_HOME/ccache", "$XDG_CACHE_HOME/sccache", "~/.nuget/packages"],
        scratch: &["$XDG_CACHE_HOME", "~/.cache"],
        ..Tool::named("any program")
    },
    Tool {
        installed: &["~/.deno/bin"],
        optional_caches: &[
            "$XDG_CACHE_HOME/deno",
            "$XDG_CACHE_HOME/node",
            "$XDG_CACHE_HOME/node-gyp",
            "$XDG_CACHE_HOME/electron",
            "$XDG_CACHE_HOME/prisma",
        ],
        // Without the first, `fetch` passes over the proxy.
        proxy_variables: &[("NODE_USE_ENV_PROXY", "1"), ("NODE_OPTIONS", "--require=/run/sayso/node.cjs")],
        proxy_files: &[("/run/sayso/node.cjs", QUIET_NODE)],
        root_variables: &["NODE_EXTRA_CA_CERTS"],
        ..Tool::named("Node")
    },
    Tool {
        programs: &["npm", "npx", "pnpm", "yarn", "bun"],
        public_hosts: NPM_HOSTS,
        settings: &[("~/.npmrc", Ini), ("$NPM_CONFIG_USERCONFIG", Ini), ("$npm_config_userconfig", Ini)],
        project_settings: &[(".npmrc", Ini)],
        variable_prefixes: &["NPM_CONFIG_", "npm_config_"],
        caches: &["~/.npm"],
        markers: &["package-lock.json"],
        workspace_folder: Some("node_modules"),
        root_variables: &["npm_config_cafile"],
        ..Tool::named("npm")
    },
    Tool {
        programs: &["pnpm"],
        public_hosts: NPM_HOSTS,
        settings: &[
            ("$XDG_CONFIG_HOME/pnpm/rc", Ini),
            ("$XDG_CONFIG_HOME/pnpm/auth.ini", Ini),
            ("$XDG_CONFIG_HOME/pnpm/config.yaml", Yaml),
        ],
        installed: &["$PNPM_HOME"],
        caches: &["$PNPM_HOME/store", "$XDG_CACHE_HOME/pnpm"],
        optional_caches: &["$PNPM_HOME/.tools"],
        markers: &["pnpm-lock.yaml"],
        workspace_folder: Some("node_modules"),
        ..Tool::named("pnpm")
    },
    Tool {
        programs: &["yarn"],
        public_hosts: NPM_HOSTS,
        settings: &[
            ("~/.yarnrc.yml", Yaml),
            ("~/.yarnrc", Spaced),
            ("$ABOVE/.yarnrc.yml", Yaml),
            ("$ABOVE/.yarnrc", Spaced),
            ("$ABOVE/.npmrc", Ini),
        ],
        project_settings: &[(".yarnrc.yml", Yaml)],
        variable_prefixes: &["YARN_"],
        caches: &["~/.yarn/berry"],
        scratch: &["~/.yarn"],
        optional_caches: &[
            "$XDG_CACHE_HOME/yarn",
            "$XDG_DATA_HOME/yarn/berry",
            "/usr/local/share/.cache/yarn",
        ],
        markers: &["yarn.lock"],
        workspace_folder: Some("node_modules"),
        proxy_variables: &[("YARN_HTTPS_PROXY", PROXY), ("YARN_HTTP_PROXY", PROXY)],
        ..Tool::named("Yarn")
    },
    Tool {
        programs: &["bun", "bunx"],
        public_hosts: NPM_HOSTS,
        settings: &[("~/.bunfig.toml", Toml), ("$XDG_CONFIG_HOME/.bunfig.toml", Toml)],
        project_settings: &[("bunfig.toml", Toml)],
        variable_prefixes: &["BUN_CONFIG_"],
        installed: &["$BUN_INSTALL/bin", "$BUN_INSTALL/install/global"],
        caches: &["$BUN_INSTALL/install/cache"],
        optional_caches: &["$BUN_INSTALL_CACHE_DIR"],
        markers: &["bun.lock", "bun.lockb"],
        workspace_folder: Some("node_modules"),
        ..Tool::named("Bun")
    },
    Tool {
        programs: &["pip", "pip3"],
        public_hosts: PYTHON_HOSTS,
        settings: &[
            ("/etc/pip.conf", Ini),
            ("~/.pip/pip.conf", Ini),
            ("$XDG_CONFIG_HOME/pip/pip.conf", Ini),
            ("$PIP_CONFIG_FILE", Ini),
        ],
        variable_prefixes: &["PIP_"],
        installed: &["$VIRTUAL_ENV", "~/.virtualenvs", "$XDG_DATA_HOME/pipx", "~/.local/pipx"],
        optional_caches: &["$XDG_CACHE_HOME/pip"],
        root_variables: &["PIP_CERT"],
        ..Tool::named("pip")
    },
    Tool {
        programs: &["uv", "uvx"],
        public_hosts: PYTHON_HOSTS,
        settings: &[
            ("/etc/uv/uv.toml", Toml),
            ("$XDG_CONFIG_HOME/uv/uv.toml", Toml),
            ("$ABOVE/uv.toml", Toml),
            ("$UV_CONFIG_FILE", Toml),
        ],
        project_settings: &[("pyproject.toml", Toml), ("uv.toml", Toml)],
        variable_prefixes: &["UV_"],
        registry_prefix: Some("UV_INDEX_"),
        installed: &["$UV_PYTHON_INSTALL_DIR", "$UV_TOOL_DIR/*", "$XDG_CONFIG_HOME/uv/.python-version"],
        caches: &["$XDG_CACHE_HOME/uv"],
        // `uvx` makes a lock in this folder, beside the installed tools.
        scratch: &["$UV_TOOL_DIR"],
        markers: &["uv.lock"],
        workspace_folder: Some(".venv"),
        ..Tool::named("uv")
    },
    Tool {
        programs: &["poetry"],
        public_hosts: PYTHON_HOSTS,
        settings: &[("$POETRY_CONFIG_DIR/config.toml", Toml), ("$POETRY_CONFIG_DIR/auth.toml", Toml)],
        project_settings: &[("pyproject.toml", Toml)],
        variable_prefixes: &["POETRY_"],
        registry_prefix: Some("POETRY_HTTP_BASIC_"),
        installed: &["$XDG_DATA_HOME/pypoetry", "$POETRY_HOME"],
        stores: &["$XDG_CACHE_HOME/pypoetry"],
        ..Tool::named("Poetry")
    },
    Tool {
        settings: &[("$XDG_CONFIG_HOME/hatch/config.toml", Toml)],
        caches: &["$XDG_DATA_HOME/hatch"],
        // It does not start unless it can make its settings file.
        scratch: &["$XDG_CONFIG_HOME/hatch"],
        markers: &["hatch.toml"],
        ..Tool::named("Hatch")
    },
    Tool {
        programs: &["conda", "mamba", "micromamba"],
        public_hosts: &["conda.anaconda.org", "repo.anaconda.com"],
        settings: &[
            ("~/.condarc", Yaml),
            ("~/.mambarc", Yaml),
            ("~/.conda/{.condarc,condarc,condarc.d/*}", Yaml),
            ("$XDG_CONFIG_HOME/conda/{.condarc,condarc,condarc.d/*}", Yaml),
            ("~/{anaconda3,miniconda3,miniforge3}/.condarc", Yaml),
            ("$CONDARC", Yaml),
        ],
        variable_prefixes: &["CONDA_"],
        installed: &[
            "$CONDA_PREFIX",
            "$MAMBA_ROOT_PREFIX",
            "~/.conda/envs",
            "~/.conda/environments.txt",
            "~/{anaconda3,miniconda3,miniforge3}",
        ],
        caches: &["~/.conda/pkgs"],
        address_notes: Some(AddressNotes {
            files: &["urls.txt", "cache/*.info.json", "cache/*.state.json"],
            own_cache: "pkgs",
        }),
        markers: &["environment.yml"],
        root_variables: &["CONDA_SSL_VERIFY"],
        ..Tool::named("conda")
    },
    Tool {
        programs: &["cargo"],
        public_hosts: &["index.crates.io"],
        settings: &[
            ("$CARGO_HOME/{config,config.toml,credentials,credentials.toml}", Toml),
            ("$ABOVE/.cargo/config.toml", Toml),
        ],
        project_settings: &[(".cargo/config.toml", Toml)],
        variable_prefixes: &["CARGO_BUILD_", "CARGO_HTTP_"],
        registry_prefix: Some("CARGO_REGISTRIES_"),
        token_scheme: "",
        installed: &[
            "$CARGO_HOME/bin",
            "$CARGO_HOME/env",
            "$RUSTUP_HOME",
            "$ABOVE/{rust-toolchain,rust-toolchain.toml}",
        ],
        caches: &["$CARGO_HOME/git", "$CARGO_HOME/registry"],
        optional_caches: &[
            "$CARGO_HOME/{.global-cache,.package-cache,.package-cache-mutate}",
            "$CARGO_TARGET_DIR",
        ],
        markers: &["Cargo.toml"],
        workspace_folder: Some("target"),
        root_variables: &["CARGO_HTTP_CAINFO"],
        ..Tool::named("cargo")
    },
    Tool {
        programs: &["go"],
        public_hosts: &["proxy.golang.org", "sum.golang.org"],
        settings: &[("$GOENV", Ini)],
        variable_prefixes: &["GOPROXY"],
        installed: &["$GOROOT", "$GOPATH/bin"],
        caches: &["$GOCACHE", "$GOPATH/pkg"],
        optional_caches: &["$GOMODCACHE", "$XDG_CACHE_HOME/golangci-lint"],
        markers: &["go.mod", "go.work"],
        ..Tool::named("Go")
    },
    Tool {
        installed: &["$JAVA_HOME"],
        proxy_variables: &[(
            "JAVA_TOOL_OPTIONS",
            "-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort={port} -Dhttps.proxyHost=127.0.0.1 \
             -Dhttps.proxyPort={port} -Daether.connector.http.useSystemProperties=true",
        )],
        ..Tool::named("Java")
    },
    Tool {
        programs: &["mvn"],
        public_hosts: MAVEN_HOSTS,
        settings: &[("~/.m2/settings.xml", Xml), ("~/.m2/toolchains.xml", Xml), ("~/.mavenrc", Script)],
        project_settings: &[("pom.xml", Xml)],
        users_keys: Some(("properties", &["maven.", "project."])),
        caches: &["~/.m2/repository", "~/.m2/wrapper"],
        markers: &["pom.xml"],
        ..Tool::named("Maven")
    },
    Tool {
        programs: &["gradle"],
        public_hosts: MAVEN_HOSTS,
        settings: &[
            ("$GRADLE_USER_HOME/gradle.properties", Ini),
            ("$GRADLE_USER_HOME/{init.gradle,init.gradle.kts,init.d/*}", Script),
        ],
        users_keys: Some(("", &["android.", "kotlin.", "org.gradle."])),
        installed: &["$GRADLE_USER_HOME/jdks"],
        caches: &["$GRADLE_USER_HOME/caches", "$GRADLE_USER_HOME/wrapper"],
        // So a daemon, which is held to the plan of the call that started it, serves no later call.
        scratch: &["$GRADLE_USER_HOME"],
        markers: &["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"],
        ..Tool::named("Gradle")
    },
    Tool {
        programs: &["bundle", "bundler"],
        public_hosts: &["index.rubygems.org", "rubygems.org"],
        settings: &[("$BUNDLE_USER_HOME/config", Yaml), ("$BUNDLE_USER_CONFIG", Yaml), ("~/.gemrc", Yaml)],
        variable_prefixes: &["BUNDLE_"],
        installed: &["$GEM_HOME", "~/.gem/ruby", "$XDG_DATA_HOME/gem/ruby"],
        caches: &["$BUNDLE_USER_HOME/cache"],
        // It passes over a folder that it cannot write, with the settings in it.
        scratch: &["$BUNDLE_USER_HOME"],
        markers: &["Gemfile"],
        ..Tool::named("Bundler")
    },
    Tool {
        caches: &["$PRE_COMMIT_HOME"],
        markers: &[".pre-commit-config.yaml"],
        ..Tool::named("pre-commit")
    },
    Tool { stores: &["$PLAYWRIGHT_BROWSERS_PATH"], ..Tool::named("Playwright") },
    Tool { stores: &["$PUPPETEER_CACHE_DIR"], ..Tool::named("Puppeteer") },
    Tool {
        stores: &["$CYPRESS_CACHE_FOLDER"],
        scratch: &["$XDG_CONFIG_HOME/Cypress"],
        ..Tool::named("Cypress")
    },
    Tool {
        // It makes its profile there, and the real one holds the user's cookies.
        scratch: &["$XDG_CONFIG_HOME/{chromium,google-chrome}{,-headless}"],
        ..Tool::named("Chromium")
    },
    Tool {
        // Without these they would fall back to their defaults, and say nothing.
        installed: &[
            "$ABOVE/.{clang-format,editorconfig,prettierrc,prettierrc.json,ruff.toml,rustfmt.toml}",
            "$ABOVE/{ruff,rustfmt}.toml",
            "~/.{clang-format,editorconfig,prettierrc,prettierrc.json,ruff.toml,rustfmt.toml}",
            "~/.{golangci.yml,isort.cfg,mypy.ini,pylintrc,rspec,rubocop.yml,shellcheckrc}",
            "$XDG_CONFIG_HOME/{black,pycodestyle,pylintrc,shellcheckrc}",
            "$XDG_CONFIG_HOME/{mypy,rubocop,ruff,rustfmt,yamllint}/*",
            "$RIPGREP_CONFIG_PATH",
        ],
        ..Tool::named("formatters and linters")
    },
    Tool {
        installed: &["$XDG_CONFIG_HOME/matplotlib/{matplotlibrc,stylelib}", "$XDG_DATA_HOME/jupyter/kernels"],
        scratch: &["$XDG_CONFIG_HOME/matplotlib", "$XDG_DATA_HOME/jupyter", "~/.{ipython,jupyter}"],
        ..Tool::named("Matplotlib and Jupyter")
    },
    Tool {
        settings: &[("$XDG_CONFIG_HOME/mise/config.toml", Toml), ("$ABOVE/{.mise.toml,mise.toml}", Toml)],
        users_keys: Some(("env", &[])),
        installed: &["$MISE_DATA_DIR", "$XDG_STATE_HOME/mise/trusted-configs"],
        scratch: &["$XDG_STATE_HOME/mise"],
        ..Tool::named("mise")
    },
    Tool {
        installed: &[
            "$ASDF_DATA_DIR",
            "$FNM_DIR",
            "$NVM_DIR",
            "$PYENV_ROOT",
            "~/.{asdf,goenv,jenv,nodenv,rbenv,rubies,rvm,sdkman,volta}",
            "~/.{asdfrc,node-version,nvmrc,python-version,ruby-version,tool-versions}",
            "$ABOVE/.{node-version,nvmrc,python-version,ruby-version,tool-versions}",
        ],
        ..Tool::named("version managers")
    },
];
