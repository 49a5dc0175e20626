//! What is masked, and what must stay readable.

use proptest::prelude::*;
use sayso_domain::{Action, NoFiles, Policy, Rule, Ruleset, Secrets, ToolCall, Workspace, mask_secrets};
use serde_json::json;

const SECRET: &str = "Zq9FAKEVALUE";

/// `§` stands for the secret, and nothing else is masked.
const MASKED: &[&str] = &[
    "TOKEN=§ make",
    "curl --token § h",
    "{\"auth\":{\"password\":\"§\"}}",
    "DB_PASS=§ make && ls",
    "export MYSQL_PWD='§'; ls",
    "PGPASSWORD=\"§\" psql",
    "SSHPASS=§ sshpass -e ssh h",
    "GH_PAT=§ API_KEY_2=§ x",
    "password = \"§\"",
    "password = §\nuser = a",
    "password\t=\t'§'",
    "apiKey := \"§\"",
    "'secret' => '§',",
    "os.environ['TOKEN'] = '§'",
    "python -c 'connect(password=\"§\", host=\"h\")'",
    "sh -c \"password = \\\"§\\\"\"",
    "db:\n  password: §\n  host: h",
    "<password>§</password>",
    "Server=h;Uid=a;Pwd=§;",
    "curl -d '{\"password\": \"§\", \"user\": \"a\"}' h",
    "curl -d \"{\\\"password\\\":\\\"§\\\"}\" h",
    "curl -H \"Authorization: §\" h",
    "curl -H 'X-Api-Key: §' h",
    "curl -H 'X-Other: Bearer §' h",
    "curl 'https://h/?a=1&access_token=§&b=2'",
    "curl -uuser:§ h",
    "curl -u user:§ h",
    "curl -sSu 'a@b.c:§' h",
    "curl -u :§ h",
    "curl --user=user:§ --proxy-user p:§ h",
    "psql postgres://user:§@h/db",
    "deploy --password § --verbose",
    "deploy --pass='§'",
    "{\"args\": [\"--token\", \"§\", \"a\"]}",
    "keytool -storepass § -list",
    "openssl rsa -passin pass:§",
    "mysql -uroot -p§ shop",
    "mysql -u root -p'§' shop",
    "sshpass -p § ssh -p 22 h",
    "docker login -u a -p § h",
    "redis-cli -a § ping",
    "unzip -P § a.zip",
    "gh secret set NAME --body §",
    "aws configure set aws_secret_access_key §",
    "psql -c \"ALTER USER a WITH PASSWORD '§'\"",
    "mysql -e \"CREATE USER a IDENTIFIED BY '§'\"",
    "echo § | docker login --password-stdin",
    "echo -n '§' | sudo -S ls",
    "gh auth login --with-token <<< §",
    "-----BEGIN RSA PRIVATE KEY-----§-----END RSA PRIVATE KEY-----\nls",
    "curl 'https://h/?user=a&password=§'",
    "psql 'host=h password=§ user=a'",
    "x 'AccountName=a;AccountKey=§;Suffix=b'",
    "git clone https://§@h/repo",
    "DATABASE_URL=postgres://user:§@h/db migrate",
    "DATABASE_URL=§ migrate",
    "TOKEN=$'§' make",
    "deploy --password $'§'",
    "curl -u $'user:§' h",
    "TOKEN=\\\n§ make",
    "deploy --password \\\n  § --verbose",
    "deploy --password §\\\n  --verbose",
    "curl -u \\\n  user:§ h",
    "sshpass -p \\\n  § ssh h",
    "echo \\\n § | docker login --password-stdin",
    // What follows a secret is still shown.
    "echo token: §; rm -rf x",
    "echo \"token=\"§; rm -rf x; echo \"\"",
    "TOKEN=\"§$(rm -rf x)\" ls",
];

const UNTOUCHED: &[&str] = &[
    "git commit --author=a -m 'pass the tests'",
    "git push -u origin a:b",
    "docker run -u 1000:1000 -p 80:80 image",
    "date -u +%H:%M",
    "mysql -p shop; mkdir -p out",
    "docker login --password-stdin h",
    "grep password 'a file'",
    "PWD=/srv TOKEN_FILE=/run/a npm_config_registry_address=h make",
    "TOKEN= make",
    "TOKEN= \\\n make",
    "git clone https://alice@h/repo ssh://Alice@h/repo",
    "curl http://h:$PORT/@scope/a http://[::1]:80/@b https://h/a:b@c",
    "DATABASE_URL=postgres://localhost:5432/app MAX_TOKENS=100 TOKEN_TTL=60 migrate",
    "echo --token\", \"; rm -rf x; echo \"\"",
    "TOKEN=$OTHER PASSWORD=\"${OTHER}\" KEY=$(cat a) SECRET=`cat b` make",
    "curl -H \"Authorization: Bearer $TOKEN\" http://h:8080/a@b",
    "cargo test token::parse",
    "echo \"token=\" ; rm -rf x ; echo \"a\"",
];

#[test]
fn each_spelling_of_a_secret_is_masked_and_nothing_else() {
    for case in MASKED {
        assert_eq!(mask_secrets(&case.replace('§', SECRET)), case.replace('§', "[redacted]"));
    }
    for case in UNTOUCHED {
        assert_eq!(mask_secrets(case), *case);
    }
}

#[test]
fn a_value_is_masked_whole() {
    for (text, expected) in [
        ("-H 'Cookie: a=b; c=d' h", "-H 'Cookie: [redacted]' h"),
        ("password = \"a \\\" b\" c", "password = \"[redacted]\" c"),
        ("PASSWORD='$ecret' x", "PASSWORD='[redacted]' x"),
        ("https://a:p@ss&1@h/x", "https://a:[redacted]@h/x"),
        ("postgres://a:12/b+c@h/x", "postgres://a:[redacted]@h/x"),
        ("https://a:b/c@d@h/x", "https://a:[redacted]@h/x"),
        ("https://a:b@h/x@y", "https://a:[redacted]@h/x@y"),
        ("https://A1b2C3:x-oauth-basic@h/x", "https://[redacted]@h/x"),
        (r"TOKEN=$'a\'b' x", "TOKEN=$'[redacted]' x"),
        (r"TOKEN='a'\''b' x", "TOKEN='[redacted]' x"),
        ("TOKEN=a\\ b\\\nc x", "TOKEN=[redacted] x"),
        ("TOKEN=\"a\\\nb\" x", "TOKEN=\"[redacted]\" x"),
        ("https://discord.com/api/webhooks/1/a x", "https://discord.com/api/webhooks[redacted] x"),
        ("x ghp_abcdefghijklmnopqrst y", "x [redacted] y"),
        ("x eyJhbGciOiJIUzI1NiJ9.eyJhIjoxfQ.c2ln y", "x [redacted] y"),
    ] {
        assert_eq!(mask_secrets(text), expected);
    }
}

#[test]
fn arguments_are_masked_by_name_and_by_the_option_before_them() {
    let arguments =
        |secret| json!({ "db": { "pass": secret }, "args": ["--token", secret, "x"], "count": 3 });
    let call = ToolCall::new("deploy", arguments(SECRET));
    assert_eq!(Secrets::in_call(&call).mask_call(&call).input, arguments("[redacted]"));
}

#[test]
fn no_part_of_a_masked_decision_holds_the_secret() {
    let rules = Ruleset::from_iter([Rule::fallback(Action::Ask)]);
    let policy = Policy::compose(vec![rules.into()], Workspace::new("/p"));
    let quoted =
        [r"x --password §\ a", r"x --password $'§\'a'", r"x --password '§'\''a'", "x --token a\\\n§"];
    for case in MASKED.iter().chain(&quoted) {
        let call = ToolCall::shell(case.replace('§', SECRET));
        let decision = policy.decide(&call, &NoFiles, &[]);
        let masked = Secrets::in_call(&call).mask_decision(&decision);
        assert_eq!(masked.action(), decision.action());
        let shown = format!("{masked:?}").to_lowercase();
        assert!(!shown.contains(&SECRET.to_lowercase()), "{case}: {masked:?}");
    }
}

proptest! {
    #[test]
    fn any_mix_of_these_words_is_masked_without_a_panic(
        text in r#"(token|-u|mysql|-p|echo|://|PRIVATE KEY-----|Bearer|-stdin|[ a=:@"'\\$(`|<>é\n]){0,24}"#,
    ) {
        let masked = mask_secrets(&text);
        prop_assert!(masked == text || masked.contains("[redacted]"));
    }
}
