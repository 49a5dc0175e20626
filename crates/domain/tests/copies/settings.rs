//! The settings of each tool.

use proptest::prelude::*;
use proptest::sample::select;
use sayso_domain::plan::{Credential, Exposure, ROOTS_FILE};
use sayso_domain::{Action, Rule};

use crate::home::{Home, SECRET};

/// The secret in base64.
const ENCODED: &str = "WnE5RkFLRVZBTFVF";
const BEARER: &str = "Bearer Zq9FAKEVALUE";
const BASIC: &str = "me:Zq9FAKEVALUE";

/// A file in which only `§` is replaced, and the credential that is then added for `r.test`.
const FILES: &[(&str, &str, &str)] = &[
    ("~/.npmrc", "@a:registry=https://r.test/npm/\n//r.test/npm/:_authToken=§\nignore-scripts=true", BEARER),
    ("~/.npmrc", "\u{feff}registry = \"https://me:§@r.test/\"\r\nalways-auth=true\r\n", BASIC),
    (".npmrc", "registry=https://r.test/\n//r.test/:_authToken=§\nnode-linker=hoisted", BEARER),
    (
        "~/.yarnrc.yml",
        "npmScopes:\n  a:\n    npmRegistryServer: \"https://r.test\"\n    npmAuthToken: §\n",
        BEARER,
    ),
    (
        "~/.yarnrc.yml",
        "npmRegistries:\n  //r.test:\n    npmAlwaysAuth: true\n    npmAuthToken: '§'\n",
        BEARER,
    ),
    ("~/.yarnrc", "registry \"https://me:§@r.test\"\nlastUpdateCheck 1700000000000", BASIC),
    ("~/.bunfig.toml", "[install.scopes]\na = { token = \"§\", url = \"https://r.test/\" }", BEARER),
    ("~/.pip/pip.conf", "[global]\nextra-index-url =\n    https://me:§@r.test/simple\ntimeout: 60", BASIC),
    ("~/.config/uv/uv.toml", "[[index]]\nname = \"a\"\nurl = \"https://me:§@r.test/simple\"", BASIC),
    (
        "~/.config/pypoetry/auth.toml",
        "[repositories.a]\nurl = \"https://r.test\"\n[http-basic.a]\nusername = \"me\"\npassword = \"§\"",
        BASIC,
    ),
    ("~/.condarc", "channels:\n- https://me:§@r.test/main\n- conda-forge\nchannel_priority: strict", BASIC),
    (
        "~/.cargo/config.toml",
        "[registries]\na = { index = \"sparse+https://r.test/\", token = \"§\" }",
        SECRET,
    ),
    ("~/.config/go/env", "GOPROXY=https://me:§@r.test,direct\nGOPRIVATE=*.company.test", BASIC),
    (
        "~/.m2/settings.xml",
        "<?xml version=\"1.0\"?><settings a=\"b\"><offline/><servers><server><id>a</id>\
         <username>me</username><password><![CDATA[§]]></password></server></servers>\
         <profiles><profile><properties><odd>§</odd>\
         </properties><repositories><repository><id>a</id><url>https://r.test/m</url></repository>\
         </repositories></profile></profiles></settings>",
        BASIC,
    ),
    (
        "~/.gradle/gradle.properties",
        "org.gradle.jvmargs=-Xmx2g -Dfile.encoding=UTF-8\nodd=§\nrepoUrl=http://localhost",
        "",
    ),
    ("~/.gradle/init.d/a.gradle", "maven {\n  url 'https://r.test'\n  credentials { password = '§' }\n}", ""),
    ("~/.config/mise/config.toml", "[tools]\nnode = [\"22\", \"20\"]\n[env]\nODD = \"§\"", ""),
];

fn login_for(home: &Home, host: &str) -> String {
    let registries = home.plan().carried.network.registries;
    let mut at_host = registries.into_iter().filter(|registry| registry.destination.host() == host);
    match at_host.find_map(|registry| registry.credential) {
        Some(Credential::Header(text) | Credential::Login(text)) => text,
        Some(Credential::EncodedPassword(user, password)) => {
            format!("{user}:{}", password.replace(ENCODED, SECRET))
        }
        None => String::new(),
    }
}

#[test]
fn each_tool_s_settings_are_shown_without_the_secret_which_is_added_for_its_registry() {
    for (path, text, credential) in FILES {
        let home = Home::default().with(path, text);
        assert_eq!(home.copy(path), Some(text.replace('§', "saysoPlaceholder")));
        assert_eq!(login_for(&home, "r.test"), *credential, "{path}");
        assert!(!format!("{:?}", home.plan()).contains(SECRET), "{path}");
    }
}

#[test]
fn a_key_of_the_user_s_own_with_a_placeholder_is_reported() {
    let plan =
        Home::default().with("~/.gradle/gradle.properties", "org.gradle.caching=maybe\nodd=word").plan();
    assert_eq!(Vec::from_iter(plan.carried.withheld.iter().map(|it| it.name.as_str())), ["odd"]);
}

#[test]
fn a_login_is_found_in_variables_and_in_netrc() {
    let named = Home::default()
        .with("~/.config/uv/uv.toml", "[[index]]\nname = \"my-index\"\nurl = \"https://r.test\"");
    for home in [
        Home::default().with_variable("PIP_INDEX_URL", "https://me:§@r.test/simple"),
        Home::default().with_variable("BUNDLE_R__TEST", "me:§"),
        Home::default().with("~/.bundle/config", "---\nBUNDLE_R__TEST: \"me:§\"\n"),
        Home::default().with("~/.npmrc", "//r.test/:username=me\n//r.test/:_password=WnE5RkFLRVZBTFVF"),
        Home::default()
            .with("~/.netrc", "machine r.test login me password §")
            .with_variable("GOPROXY", "https://r.test"),
        named
            .with_variable("UV_INDEX_MY_INDEX_USERNAME", "me")
            .with_variable("UV_INDEX_MY_INDEX_PASSWORD", "§"),
    ] {
        let shown = format!("{:?}", home.plan());
        assert_eq!(login_for(&home, "r.test"), BASIC, "{shown}");
        assert!(!shown.contains(SECRET) && !shown.contains("WnE5"), "{shown}");
        let has_secret = |value: &&String| value.contains(SECRET);
        assert_eq!(
            home.plan().carried.variables.len(),
            home.machine.variables.values().filter(has_secret).count()
        );
    }
}

#[test]
fn a_project_gets_the_user_s_token_only_for_a_host_that_the_user_has_named() {
    let project = || {
        Home::default().with(".npmrc", "//r.test/:_authToken=${NPM_TOKEN}").with_variable("NPM_TOKEN", "§")
    };
    let with_rule = |pattern: &str| {
        let mut home = project();
        home.rules.push(Rule::new("network", pattern, Action::Allow));
        home
    };
    assert_eq!(login_for(&with_rule("r.test"), "r.test"), BEARER);
    assert_eq!(login_for(&project().with("~/.npmrc", "registry=https://r.test/"), "r.test"), BEARER);
    let by_name = Home::default()
        .with("~/.cargo/credentials.toml", "[registries.a]\ntoken = \"§\"")
        .with(".cargo/config.toml", "[registries.a]\nindex = \"sparse+https://r.test/\"");
    for home in [project(), with_rule("*"), with_rule("*.test"), by_name] {
        assert_eq!(login_for(&home, "r.test"), "");
        assert!(home.plan().carried.notices[0].contains("\"r.test:443\": \"allow\""));
    }
}

#[test]
fn a_project_cannot_have_the_user_s_token_sent_in_the_clear() {
    let home =
        Home::default().with("~/.npmrc", "//r.test/:_authToken=§").with(".npmrc", "registry=http://r.test/");
    let registries = home.plan().carried.network.registries;
    assert_eq!(Vec::from_iter(registries.iter().map(|registry| registry.url.as_str())), ["https://r.test/"]);
}

#[test]
fn the_user_s_proxy_and_comments_are_left_out_and_the_proxy_is_used() {
    for (path, text) in [
        ("~/.npmrc", "; old: §\nhttps-proxy=http://me:§@proxy.test:8080/\nfund=false # §"),
        ("~/.condarc", "proxy_servers:\n  https: http://me:§@proxy.test:8080/"),
        (
            "~/.gradle/gradle.properties",
            "systemProp.https.proxyHost=proxy.test\nsystemProp.https.proxyPort=8080\n\
             systemProp.https.proxyUser=me\nsystemProp.https.proxyPassword=§",
        ),
    ] {
        let home = Home::default().with(path, text);
        let copy = home.copy(path).unwrap();
        assert!(!copy.contains(SECRET) && !copy.contains("proxy.test"), "{copy}");
        assert_eq!(
            home.plan().carried.network.own_proxy,
            Some(format!("http://me:{SECRET}@proxy.test:8080/"))
        );
    }
}

#[test]
fn a_locked_file_is_not_shown_and_closes_the_public_registry_if_it_has_settings() {
    for (text, is_closed) in [("registry=https://r.test/", true), ("//r.test/:_authToken=§", false)] {
        let mut home = Home::default().with("~/.npmrc", text);
        home.rules.push(Rule::new("path", "~/.npmrc", Action::Deny).locked());
        let network = home.plan().carried.network;
        assert_eq!((home.copy("~/.npmrc"), network.registries.len()), (None, 0));
        assert_eq!(network.closed.iter().any(|(host, _)| host == "registry.npmjs.org"), is_closed);
    }
}

#[test]
fn a_cache_is_made_only_for_a_tool_that_the_project_uses_and_only_the_user_can_move_it() {
    let home = Home::default().with("go.mod", "").with("~/a/x", "").with("~/b/x", "");
    let plan = home.with("~/.npmrc", "cache=~/a").with(".npmrc", "cache=~/b").plan();
    let stores = Home::default().plan().carried.missing_folders;
    let made = plan.carried.missing_folders.iter().filter(|folder| !stores.contains(folder));
    assert_eq!(Vec::from_iter(made), ["/home/u/.cache/go-build", "/home/u/go/pkg"]);
    let exposures =
        ["go/pkg", ".m2/repository", "a", "b"].map(|path| plan.exposure(&format!("/home/u/{path}")));
    assert_eq!(exposures, [Exposure::Writable, Exposure::Scratch, Exposure::Writable, Exposure::Hidden]);
}

#[test]
fn a_setting_that_names_certificates_names_the_proxy_s_only_while_that_adds_a_login() {
    let trusting = || {
        Home::default()
            .with("~/.yarnrc.yml", "httpsCaFilePath: /home/u/a.pem")
            .with_variable("POETRY_CERTIFICATES_A_CERT", "/home/u/a.pem")
    };
    let variable = |home: &Home| {
        let variables = home.plan().carried.network.proxy_variables;
        variables.into_iter().find(|(name, _)| name.starts_with("POETRY")).map(|(_, value)| value)
    };
    let home = trusting();
    assert_eq!(
        (home.copy("~/.yarnrc.yml").unwrap().as_str(), variable(&home)),
        ("httpsCaFilePath: /home/u/a.pem", None)
    );
    let home = trusting().with("~/.npmrc", "//r.test/:_authToken=§");
    assert_eq!(home.copy("~/.yarnrc.yml").unwrap(), format!("httpsCaFilePath: {ROOTS_FILE}"));
    assert_eq!(variable(&home).unwrap(), ROOTS_FILE);
}

#[test]
fn a_cache_of_conda_s_looks_empty_if_it_holds_a_login() {
    for (folder, url, is_empty) in [
        ("~/.conda/pkgs", "https://me:§@r.test/main", true),
        ("~/miniforge3/pkgs", "https://r.test/t/§/main", true),
        ("~/moved", "https://me:§@r.test/main", true),
        ("~/.conda/pkgs", "https://r.test/main", false),
        ("~/.conda/pkgs", "https://me:saysoPlaceholder@r.test/main", false),
    ] {
        let path = format!("{folder}/cache/0a.info.json");
        let home = Home::default().with("~/.condarc", "pkgs_dirs:\n  - ~/moved");
        let plan = home.with(&path, &format!("{{\n \"url\": \"{url}\"\n}}")).plan();
        assert_eq!(plan.exposure(&path.replace('~', "/home/u")) == Exposure::Scratch, is_empty, "{path}");
    }
}

proptest! {
    #[test]
    fn any_text_is_copied_without_a_panic(
        (path, _, _) in select(FILES),
        text in r#"(token|://|</?a>|<!--|<!\[CDATA\[|- |: |\$\{|[ a=:@/"'\\#;,<>\[\]{}é\r\n]){0,20}"#,
    ) {
        prop_assert!(Home::default().with(path, &text).copy(path).is_some());
    }
}
