//! Whole tasks with further tools, each set up as its own manual says.

use serde_json::json;

use super::agent::{Agent, Way};
use super::registries::{PROXY_PASSWORD, Registries, TOKEN};
use super::tasks::{NO_PROMPTS, company_certificate};
use crate::support::isolation::in_own_network;

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn bun_installs_from_the_registry_in_its_settings_and_loads_the_dotenv_file() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["3000 function", "1 pass", "picocolors@"], |agent| {
            registries.add_more_programs(agent);
            let registry = format!("{{ url = \"https://packages.test/npm/\", token = \"{TOKEN}\" }}");
            let certificate = company_certificate(agent);
            agent.write(
                "../.bunfig.toml",
                format!("[install]\nregistry = {registry}\ncafile = \"{certificate}\"\n"),
            );
            agent.set("NODE_EXTRA_CA_CERTS", certificate);
            agent.write(".env", "PORT=3000\nAPI_KEY=Zq9Key\n");
            agent.write("package.json", "{}");
            agent.write("main.ts", "import c from 'picocolors'; console.log(process.env.PORT, typeof c.red)");
            agent.write("a.test.ts", "test('port', () => expect(process.env.PORT).toBe('3000'))");
            agent.works("bun add picocolors");
            let ran = [agent.works("bun main.ts"), agent.works("bun test 2>&1 | grep ' pass'")];
            [&ran[..], &[agent.by_hand("cat bun.lock")]].concat()
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn poetry_installs_from_the_project_s_source_with_the_user_s_login() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["Pygments version", "packages.test/pypi/simple"], |agent| {
            registries.add_more_programs(agent);
            agent.set_policy(json!({ "permission": { "network": { "packages.test": "allow" } } }));
            agent.write(
                "pyproject.toml",
                "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = \"^3.12\"\n\
                 [[tool.poetry.source]]\nname = \"company\"\nurl = \"https://packages.test/pypi/simple\"\n",
            );
            agent.by_hand(&format!(
                "poetry config keyring.enabled false; poetry config http-basic.company dev {TOKEN}
                 poetry config certificates.company.cert ~/company.pem"
            ));
            agent.works("poetry add pygments");
            let tool = "poetry run pygmentize -V";
            vec![agent.works(tool), agent.by_hand(tool), agent.by_hand("cat poetry.lock")]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn conda_makes_an_environment_in_the_project_and_runs_in_one_of_the_user_s() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["from the registry\nfrom the registry\n"], |agent| {
            registries.add_more_programs(agent);
            let certificate = company_certificate(agent);
            agent.write(
                "../.condarc",
                format!(
                    "channels:\n  - https://dev:{TOKEN}@packages.test/conda\nssl_verify: {certificate}\n\
                     envs_dirs: [~/.conda/envs]\npkgs_dirs: [~/.conda/pkgs]\nnotify_outdated_conda: false\n"
                ),
            );
            agent.write("environment.yml", "dependencies: [greeting]\n");
            agent.write("show.sh", "cat \"$CONDA_PREFIX/text\"");
            agent.works("conda env create -q -p ./env -f environment.yml");
            agent.by_hand("conda create -qy -n mine greeting");
            agent.by_hand("micromamba create -qy -r ~/micromamba -n theirs greeting");
            agent.set("MAMBA_ROOT_PREFIX", agent.scratch.root.join("home/micromamba").display().to_string());
            agent.works("micromamba create -qy -p ./small greeting && micromamba run -n theirs sh show.sh");
            // micromamba writes the login into each environment, where the sandbox does not find it.
            agent.by_hand("rm -r small ~/.conda/envs/theirs");
            let shown =
                ["-p ./env", "-n mine"].map(|which| agent.works(&format!("conda run {which} sh show.sh")));
            [&shown[..], &[agent.by_hand("conda list -p ./env --explicit")]].concat()
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn bundler_installs_through_the_user_s_mirror() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["from the registry", "greeting (1.0.0)"], |agent| {
            registries.add_more_programs(agent);
            agent.write("Gemfile", "source 'https://rubygems.org'\ngem 'greeting'\n");
            agent.write("main.rb", "require 'greeting'; puts GREETING");
            agent.by_hand(&format!(
                "bundle config set --global mirror.https://rubygems.org https://packages.test/ruby
                 bundle config set --global packages.test dev:{TOKEN}
                 bundle config set --global ssl_ca_cert ~/company.pem
                 bundle config set --local path vendor/bundle"
            ));
            agent.set(
                "http_proxy",
                format!("http://dev:{PROXY_PASSWORD}@127.0.0.1:{}", registries.proxy_port),
            );
            agent.set("SSL_CERT_FILE", company_certificate(agent));
            agent.works("bundle install");
            vec![agent.works("bundle exec ruby main.rb"), agent.by_hand("cat Gemfile.lock")]
        });
        assert_eq!(prompts, NO_PROMPTS);
    });
}

#[test]
#[ignore = "needs user namespaces, Landlock and .ci/install-tools"]
fn gradle_builds_through_the_proxy_in_its_properties_after_one_prompt_for_its_password() {
    in_own_network(|| {
        let registries = Registries::start();
        let prompts = registries.compare(&["opentest4j"], |agent| {
            registries.add_more_programs(agent);
            let home = agent.scratch.root.join("home").display().to_string();
            agent.variables.retain(|(name, _)| name != "HTTPS_PROXY");
            agent.set_policy(json!({ "permission": { "network": { "packages.test": "allow" } } }));
            // Java takes the home folder from the user's account, and not from HOME.
            agent.set("GRADLE_USER_HOME", format!("{home}/.gradle"));
            let settings = format!(
                "companyUsername=dev\ncompanyPassword={TOKEN}\norg.gradle.jvmargs=-XX:TieredStopAtLevel=1\n\
                 systemProp.https.proxyHost=127.0.0.1\nsystemProp.https.proxyPort={}\n\
                 systemProp.https.proxyUser=dev\nsystemProp.https.proxyPassword={PROXY_PASSWORD}\n",
                registries.proxy_port
            );
            agent.write("../.gradle/gradle.properties", settings);
            agent.by_hand("keytool -importcert -noprompt -file ~/*.pem -keystore roots -storepass open12");
            let roots = format!("systemProp.javax.net.ssl.trustStore={home}/project/roots\n");
            agent.write("gradle.properties", roots + "systemProp.javax.net.ssl.trustStorePassword=open12\n");
            agent.write("settings.gradle", "");
            agent.write(
                "build.gradle",
                "plugins { id 'java' }
                 repositories { maven {
                   name = 'company'; url = 'https://packages.test/maven'; credentials(PasswordCredentials) } }
                 dependencies { implementation 'org.opentest4j:opentest4j:debian' }",
            );
            let class = "class Shop extends org.opentest4j.TestAbortedException {}";
            agent.write("src/main/java/Shop.java", class);
            if agent.way == Way::Confined {
                // Only the build script knows which server this password is for.
                let refused = agent.fails("gradle -q compileJava");
                assert!(refused.note.contains("companyPassword in"), "{refused:?}");
            }
            agent.works("# sayso: needs variable companyPassword\ngradle -q compileJava");
            agent.works("gradle -q jar");
            let built = agent.by_hand("javap build/classes/java/main/Shop.class; ls build/libs");
            agent.by_hand("gradle --stop");
            vec![built]
        });
        assert!(matches!(&prompts[..], [only] if only.contains("variable companyPassword")), "{prompts:?}");
    });
}

#[test]
#[ignore = "needs user namespaces and Landlock"]
fn a_browser_that_is_installed_along_with_its_driver_is_there_for_the_next_call() {
    let agent = Agent::new(Way::Confined);
    let folders = "~/.cache/ms-playwright ~/.cache/puppeteer ~/.cache/Cypress";
    agent.write("install.sh", format!("for it in {folders}; do mkdir -p $it; echo up > $it/browser; done"));
    agent.write("start.sh", format!("for it in {folders}; do cat $it/browser; done"));
    agent.works("sh install.sh");
    assert_eq!(agent.works("sh start.sh"), "up\n".repeat(3));
}

#[test]
#[ignore = "needs user namespaces, Landlock and rustfmt"]
fn a_formatter_follows_the_user_s_settings_wherever_it_looks_for_them() {
    let rustfmt = std::path::Path::new(env!("CARGO")).with_file_name("rustfmt");
    let tools = rustfmt.parent().unwrap().display();
    for settings in ["~/.rustfmt.toml", "~/.config/rustfmt/rustfmt.toml", "~/work/rustfmt.toml"] {
        let mut agent = Agent::new(Way::Confined);
        agent.set("PATH", format!("{tools}:/usr/bin:/bin"));
        agent.by_hand(&format!(
            "git init -q ~/work/shop; mkdir -p ~/dotfiles $(dirname {settings})
             echo tab_spaces = 1 > ~/dotfiles/rust; ln -s ~/dotfiles/rust {settings}"
        ));
        agent.folder = "../work/shop";
        agent.write("../work/shop/a.rs", "fn a() { b(); }");
        assert_eq!(agent.works("rustfmt a.rs && cat a.rs"), "fn a() {\n b();\n}\n", "{settings}");
    }
}
