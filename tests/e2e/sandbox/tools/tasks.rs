//! Whole tasks with real tools, each done bare and confined. Every server is the test's own, on loopback.

use std::net::TcpStream;

use super::agent::{Agent, Way};
use super::registries::{PROXY_PASSWORD, Registries, TOKEN};
use crate::sandbox::machine::eventually;
use crate::support::isolation::in_own_network;
use crate::support::running::Running;
use crate::support::scratch::{Scratch, finish};

pub(super) const NO_PROMPTS: [&str; 0] = [];
const DATABASE_PASSWORD: &str = "Zq9DatabasePassw0rd";
const CHROMIUM: &str = "chromium --headless --no-sandbox --no-proxy-server --disable-gpu --no-first-run \
    --disable-background-networking --dump-dom";

pub(super) fn company_certificate(agent: &Agent) -> String {
    agent.scratch.root.join("home/company.pem").display().to_string()
}

/// Each of `login` is a setting for the private registry.
fn write_npmrc(agent: &Agent, login: &[&str]) {
    let login: String = login.iter().map(|setting| format!("//packages.test/npm/:{setting}\n")).collect();
    let certificate = company_certificate(agent);
    agent.write(
        "../.npmrc",
        format!(
            "registry=https://packages.test/npm/\n{login}\
             cafile={certificate}\nignore-scripts=true\naudit=false\nupdate-notifier=false\n"
        ),
    );
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn a_vite_app_with_a_dotenv_file_is_installed_tested_built_and_served_to_a_browser_outside() {
    in_own_network(|| {
        let expected =
            ["https://packages.test/npm/vite/-/", "1 passed", "<p>Tea Shop at https://api.shop.test"];
        let prompts = Registries::start().compare(&expected, |agent| {
            write_npmrc(agent, &[&format!("_authToken={TOKEN}")]);
            agent.write(".gitignore", ".env\nnode_modules\ndist\n");
            agent.write(
                ".env",
                "VITE_TITLE=\"Tea Shop\"\nVITE_API=https://api.shop.test/v1\nAPI_KEY=Zq9Key\n",
            );
            agent.write("package.json", r#"{"type": "module", "scripts": {"prepare": "touch ran"}}"#);
            agent.write("index.html", r#"<p></p><script type="module" src="/main.js"></script>"#);
            agent.write(
                "text.js",
                "export default `${import.meta.env.VITE_TITLE} at ${import.meta.env.VITE_API}`",
            );
            agent.write("main.js", "import text from './text.js'; document.querySelector('p').append(text)");
            let test = "import { expect, test } from 'vitest'; import text from './text.js';
                test('title', () => expect(text).toContain('Tea Shop'))";
            agent.write("text.test.js", test);

            agent.works("npm install --legacy-peer-deps --save-dev vite vitest");
            let tested = agent.works("NO_COLOR=1 npx vitest run | grep Tests");
            agent.works("npx vite build");
            agent.works("node_modules/.bin/vite --host 127.0.0.1 > /dev/null & echo $! > pid");
            eventually("the server can be reached", || TcpStream::connect("127.0.0.1:5173").is_ok());
            let page = agent.by_hand(&format!("{CHROMIUM} http://127.0.0.1:5173/"));
            agent.works("kill $(cat pid)");
            eventually("its port is free", || TcpStream::connect("127.0.0.1:5173").is_err());
            vec![tested, page, agent.by_hand("ls; cat package-lock.json dist/index.html dist/assets/*")]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn pnpm_yarn_and_node_s_fetch_reach_the_private_registry() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["pnpm/picocolors@", "picocolors@npm:", "fetched 200"], |agent| {
            let encoded = agent.by_hand(&format!("printf {TOKEN} | base64"));
            write_npmrc(agent, &["username=dev", &format!("_password={}", encoded.trim())]);
            agent.write("with-pnpm/package.json", "{}");
            agent.works("cd with-pnpm && pnpm add picocolors");

            // Here the project names the registry, and the token is in a variable.
            agent.set("NPM_TOKEN", TOKEN);
            agent.set("NODE_EXTRA_CA_CERTS", company_certificate(agent));
            let proxy = format!("http://dev:{PROXY_PASSWORD}@127.0.0.1:{}", registries.proxy_port);
            agent.write("../.yarnrc.yml", format!("enableTelemetry: false\nhttpsProxy: \"{proxy}\"\n"));
            let settings = "npmRegistryServer: https://packages.test/npm\nnpmAuthToken: ${NPM_TOKEN}\n";
            agent.write(".yarnrc.yml", format!("{settings}npmAlwaysAuth: true\n"));
            agent.write("package.json", "{}");
            agent.write("yarn.lock", "");
            agent.works("yarn add picocolors");

            let fetch = "const headers = { authorization: `Bearer ${process.env.NPM_TOKEN}` };
                console.log('fetched', (await fetch('https://packages.test/npm/vite', { headers })).status)";
            agent.write("fetch.mjs", fetch);
            if agent.way == Way::Bare {
                agent.set("NODE_USE_ENV_PROXY", "1");
            }
            let fetched = agent.works("node --no-warnings fetch.mjs");
            vec![
                fetched,
                agent.by_hand("cat with-pnpm/pnpm-lock.yaml yarn.lock; ls -d with-pnpm/*/.pnpm/pico*"),
            ]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

/// A server on the usual port. PostgreSQL refuses to run as root, so it is shown another user.
fn start_postgres(folder: &Scratch) -> Running {
    let script = format!(
        "PATH=$(echo /usr/lib/postgresql/*/bin | tr ' ' :):$PATH; echo {DATABASE_PASSWORD} > password
         initdb --no-sync -A scram-sha-256 -U shop --pwfile password data > /dev/null
         exec postgres -D data -k '' -c logging_collector=on"
    );
    let mut unshare = folder.program("unshare");
    let server = Running(
        unshare.args(["--map-user=65534", "--map-group=65534", "sh", "-ec", &script]).spawn().unwrap(),
    );
    let is_ready = || finish(folder.program("pg_isready").args(["-h", "127.0.0.1"]), "").code == 0;
    eventually("PostgreSQL is ready", is_ready);
    server
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn a_python_project_reaches_its_database_after_one_prompt_for_the_port_and_one_for_the_password() {
    in_own_network(|| {
        let (registries, folder) = (Registries::start(), Scratch::new());
        let _database = start_postgres(&folder);
        let prompts = registries.compare(&["1 passed", "python_dotenv-", "Pygments version"], |agent| {
            agent.remembers = true;
            let index = format!("http://127.0.0.1:{}/pypi/simple", registries.open_port);
            agent.write("../.config/uv/uv.toml", format!("[[index]]\nurl = \"{index}\"\ndefault = true\n"));
            let settings = format!("DB_HOST=127.0.0.1\nDB_USER=shop\nDB_PASSWORD='{DATABASE_PASSWORD}'\n");
            agent.write(".env", settings);
            agent.write("pyproject.toml", "[project]\nname = \"shop\"\nversion = \"1\"\n");
            let test = "import os, dotenv, pg8000.native\ndef test_database():\n dotenv.load_dotenv()\n \
                user, host, password = (os.environ['DB_' + it] for it in ['USER', 'HOST', 'PASSWORD'])\n \
                database = pg8000.native.Connection(user, host, 'postgres', password=password)\n \
                assert database.run('select 1') == [[1]]\n";
            agent.write("test_shop.py", test);

            agent.works("uv add pytest python-dotenv pg8000");
            let pytest = "uv run pytest -q --tb=line";
            if agent.way == Way::Confined {
                let refused = agent.fails(pytest);
                assert!(refused.output.contains("# sayso: needs port 5432"), "{refused:?}");
                let refused = agent.fails(&format!("# sayso: needs port 5432\n{pytest}"));
                assert!(refused.note.contains("DB_PASSWORD in .env"), "{refused:?}");
                agent.works(&format!("# sayso: needs variable DB_PASSWORD\n{pytest}"));
            }
            let tested = agent.works(&format!("{pytest} | grep -o '[0-9]* passed'"));
            let tool = "uvx -q --from pygments pygmentize -V";
            let in_new_home = agent.works(tool);
            agent.by_hand("uv tool install -q pygments");
            vec![tested, in_new_home, agent.works(tool), agent.by_hand("cat uv.lock")]
        });
        assert!(
            matches!(&prompts[..], [port, password]
            if port.contains("port 5432") && password.contains("variable DB_PASSWORD")),
            "{prompts:?}"
        );
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn pre_commit_installs_its_hook_from_a_private_index_and_keeps_it() {
    in_own_network(|| {
        let prompts =
            Registries::start().compare(&["Installing environment", "Passed", "two\none"], |agent| {
                let index = format!("index-url = https://dev:{TOKEN}@packages.test/pypi/simple");
                let certificate = company_certificate(agent);
                agent.write("../.config/pip/pip.conf", format!("[global]\n{index}\ncert = {certificate}\n"));
                let hook = "{ id: colour, name: colour, language: python, entry: pygmentize -V, \
                pass_filenames: false, additional_dependencies: [pygments] }";
                agent.write(
                    ".pre-commit-config.yaml",
                    format!("repos:\n- repo: local\n  hooks:\n  - {hook}\n"),
                );
                agent.set("VIRTUALENV_NO_PERIODIC_UPDATE", "1");
                agent.by_hand("echo a > a.txt; git add -A; pre-commit install; rm -r ~/.cache");
                let first = agent.works("git commit -qm one");
                agent.write("a.txt", "b\n");
                vec![first, agent.works("git commit -qam two"), agent.by_hand("git log --format=%s")]
            });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn a_cargo_workspace_builds_from_its_top_and_from_a_member() {
    in_own_network(|| {
        let prompts = Registries::start().compare(&["from the registry, by path", "sparse+https"], |agent| {
            let registry = "[registries.company]\nindex = \"sparse+https://packages.test/cargo/\"\n\
                credential-provider = \"cargo:token\"\n";
            let certificate = company_certificate(agent);
            agent.write("../.cargo/config.toml", format!("{registry}[http]\ncainfo = \"{certificate}\"\n"));
            agent.write("../.cargo/credentials.toml", format!("[registries.company]\ntoken = \"{TOKEN}\"\n"));
            let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
            agent.write("Cargo.toml", "[workspace]\nmembers = [\"app\", \"words\"]\nresolver = \"3\"\n");
            agent.write("words/Cargo.toml", package("words"));
            agent.write("words/src/lib.rs", "pub const TEXT: &str = \"by path\";");
            let uses = "[dependencies]\nwords.path = \"../words\"\n\
                greeting = { version = \"1\", registry = \"company\" }\n";
            agent.write("app/Cargo.toml", package("app") + uses);
            agent
                .write("app/src/main.rs", r#"fn main() { println!("{}, {}", greeting::TEXT, words::TEXT) }"#);
            let from_top = agent.works("cargo run -q");
            agent.by_hand("rm -r target");
            agent.folder = "app";
            vec![from_top, agent.works("cargo run -q --offline"), agent.by_hand("cat ../Cargo.lock")]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn go_gets_a_module_with_the_login_in_netrc() {
    in_own_network(|| {
        let prompts = Registries::start().compare(&["from the registry", "greeting v1.0.0 h1:"], |agent| {
            let settings = "GOPROXY=https://packages.test/go\nGOSUMDB=off\nGOFLAGS=-modcacherw\n";
            agent.write("../.config/go/env", settings);
            agent.write("../.netrc", format!("machine packages.test\n  login dev\n  password {TOKEN}\n"));
            agent.set("SSL_CERT_FILE", company_certificate(agent));
            agent.write("go.mod", "module shop\n\ngo 1.22\n");
            let main =
                "package main\nimport \"example.test/greeting\"\nfunc main() { println(greeting.Text) }\n";
            agent.write("main.go", main);
            agent.works("go get example.test/greeting@v1.0.0");
            vec![agent.works("go run ."), agent.by_hand("cat go.mod go.sum")]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn maven_compiles_through_the_mirror_and_the_proxy_in_its_settings() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["compiled"], |agent| {
            let home = agent.scratch.root.join("home").display().to_string();
            agent.variables.retain(|(name, _)| name != "HTTPS_PROXY");
            agent.set("SSL_CERT_FILE", company_certificate(agent));
            // Java takes the home folder from the user's account, and not from HOME.
            let mut options = format!("-Duser.home={home} -XX:TieredStopAtLevel=1");
            if agent.way == Way::Bare {
                agent.by_hand(
                    "cd; keytool -importcert -noprompt -file *.pem -keystore roots -storepass open12",
                );
                options += &format!(" -Djavax.net.ssl.trustStore={home}/roots");
                options += " -Djavax.net.ssl.trustStorePassword=open12";
            }
            agent.set("MAVEN_OPTS", options);
            let login = |password| format!("<username>dev</username><password>{password}</password>");
            let settings = format!(
                "<settings>
                   <proxies><proxy><host>127.0.0.1</host><port>{}</port>{}</proxy></proxies>
                   <servers><server><id>company</id>{}</server></servers>
                   <mirrors><mirror>
                     <id>company</id><mirrorOf>*</mirrorOf><url>https://packages.test/maven</url>
                   </mirror></mirrors>
                 </settings>",
                registries.proxy_port,
                login(PROXY_PASSWORD),
                login(TOKEN)
            );
            agent.write("../.m2/settings.xml", settings);
            let project = "<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId>
                <artifactId>shop</artifactId><version>1</version><properties>
                <maven.compiler.source>8</maven.compiler.source>
                <maven.compiler.target>8</maven.compiler.target>
                </properties></project>";
            agent.write("pom.xml", project);
            let class = r#"class Shop { public static void main(String[] a) {
                System.out.print("compiled"); } }"#;
            agent.write("src/main/java/Shop.java", class);
            agent.works("mvn --batch-mode --quiet compile");
            vec![agent.by_hand("java -cp target/classes Shop; cd ~/.m2; find . -name '*.jar' | sort")]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn headless_chromium_starts() {
    in_own_network(|| {
        let prompts = Registries::start().compare(&["<p>2</p>"], |agent| {
            agent.write("page.html", "<p></p><script>document.querySelector('p').append(1 + 1)</script>");
            vec![agent.works(&format!("{CHROMIUM} page.html 2> /dev/null"))]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}
