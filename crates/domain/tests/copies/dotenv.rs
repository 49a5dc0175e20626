//! Dotenv files, as people write them.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use sayso_domain::plan::{Exposure, is_placeholder};

use crate::home::{Home, SECRET};

fn copy_of(text: &str) -> Option<String> {
    Home::default().with(".env", text).copy(".env")
}

const KEPT: &[&str] = &[
    "",
    "EMPTY=\nQUOTED=''\nAPI_KEY=",
    "export PORT = 3000\r\nDEBUG=True\r\n",
    "\u{feff}NODE_ENV=development",
    "APP_NAME=\"Tea Shop\"\nMAIL_FROM_NAME=\"${APP_NAME}\"",
    "AWS_REGION=eu-west-1\nMODEL=gpt-4o-mini\nLOG_FILE=./logs/app.log",
    "DB_HOST=db\nDB_USER=shop\nDB_PORT: 5432",
    "JWT_EXPIRES_IN=15m\nTOKEN_TTL=86400\nMAX_UPLOAD_BYTES=10485760",
    "AUTH_URL=http://localhost:3000/api\nLISTEN=0.0.0.0:80",
    "DATABASE_URL=postgres://shop@localhost:5432/shop_test?sslmode=disable",
    "DATABASE_URL=postgres://${DB_USER}:${DB_PASSWORD}@${DB_HOST}:${DB_PORT:-5432}/${DB_NAME}",
    "DATABASE_URL=\"file:./dev.db\"\nOTHER_DB_URL=sqlite:///data/shop.db",
    "VITE_API=https://api.shop.test/v1\nNEXT_PUBLIC_GREETING='Hello, you!'",
    "A=1\nexport A\nB=$A",
];

/// `§` is the secret in the file, and its placeholder in the copy.
const REPLACED: &[(&str, &str)] = &[
    ("A=§ # old: §\n# B=§\nC=1", "A=§\n\nC=1"),
    ("A='§'\nB=\"§\"\nC=`§`", "A='§'\nB=\"§\"\nC=`§`"),
    ("ODD=hunter2\nDB_PASSWORD=postgres\nPIN=1234", "ODD=§\nDB_PASSWORD=§\nPIN=5555"),
    ("A=\"x\nB=y\"\nC=1", "A=\"§\"\nC=1"),
    ("A=x\\\nB=y\nC=1", "A=§\nC=1"),
    ("PASSWORD=$ecret\nB=${B:-hunter2}", "PASSWORD=§\nB=§"),
    ("URL=redis://:§@localhost:6379/0", "URL=redis://:§@localhost:6379/0"),
    ("URL=mysql://me:a/b@c@db/shop?password=§&tls=true", "URL=mysql://me:§@db/shop?password=§&tls=true"),
    ("URL=postgres://me:§@db.company.test/shop", "URL=postgres://saysoplaceholder.invalid"),
    ("VITE_API_KEY=§\nVITE_MAP=§", "VITE_API_KEY=§\nVITE_MAP=§"),
    ("A=sk_live_§\nB=me@shop.test", "A=sk_live_§\nB=§@saysoplaceholder.invalid"),
    ("A=base64:c2VjcmV0IHNlY3JldCBzZWNyZXQ=", "A=base64:§AAAAAAAAAAA="),
    ("A=0123456789abcdef0123\nB=\"{\"a\": \"§\"}\"", "A=5a1505a1505a1505a150\nB=\"{}\""),
];

#[test]
fn a_value_is_kept_only_if_it_is_known_to_be_harmless() {
    for text in KEPT {
        assert_eq!(copy_of(text).as_deref(), Some(*text));
    }
    for (text, copy) in REPLACED {
        assert_eq!(copy_of(text), Some(copy.replace('§', "saysoPlaceholder")), "{text}");
    }
}

#[test]
fn a_file_that_does_not_parse_keeps_its_mask_and_the_line_is_named() {
    for text in
        ["A=1\n§", "A=1\nB=\"§", "A=1\nB='a'§", "A=1\n§==", "A=1\nsource §", "A=1\n=§", "A=1\nB=1\rC=§"]
    {
        let plan = Home::default().with(".env", text).plan();
        let place = plan.place_of("/home/u/project/.env").unwrap();
        assert_eq!(place.exposure, Exposure::Masked, "{text}");
        assert!(
            plan.carried.notices[0].contains("line 2") && !format!("{plan:?}").contains(SECRET),
            "{text}"
        );
    }
}

#[test]
fn a_value_that_the_example_shows_is_kept_only_if_git_holds_the_example() {
    let mut home = Home::default().with(".env", "A=guess\nB=§").with(".env.example", "A=guess\nB=other");
    assert_eq!(home.copy(".env").unwrap(), "A=saysoPlaceholder\nB=saysoPlaceholder");
    home.staged.push(".env.example");
    assert_eq!(home.copy(".env").unwrap(), "A=guess\nB=saysoPlaceholder");
}

#[test]
fn a_variable_that_was_loaded_from_the_file_gets_the_same_placeholder() {
    let home = Home::default().with(".env", "ODD=§").with_variable("ODD", "§").with_variable("PLAIN", "§");
    assert_eq!(home.plan().carried.variables, [("ODD".to_owned(), "saysoPlaceholder".to_owned())]);
}

const NAMES: [&str; 9] =
    ["API_KEY", "DB_PASS", "ODD", "STRIPE", "odd.name", "DATABASE_URL", "HOOK", "DB_USER", "VITE_THING"];
const SURROUNDINGS: [&str; 14] = [
    "§",
    "§",
    "§==",
    "a#§",
    "$§",
    "${OTHER}§",
    "${OTHER:-§}",
    "https://§@git.test/a",
    "https://§.hooks.test/§",
    "http://localhost:3000/§?a=§#§",
    "postgres://me:§/§@localhost/shop",
    "jdbc:mysql://localhost/shop?password=§&§",
    "Server=db;Password=§;",
    "{\\\"key\\\": [\\\"§\\\"]}",
];
const SEVERAL_LINES: [&str; 3] =
    ["-----BEGIN KEY-----\n§\n§=\n-----END KEY-----", "§\nNEXT=§", "§\\n§\n# §\n"];

fn entry() -> impl Strategy<Value = String> {
    let quotes = |marks: &'static [&str]| select(marks);
    let one_line = (quotes(&["", "", "'", "\"", "`"]), select(&SURROUNDINGS[..]));
    let several_lines = (quotes(&["'", "\"", "`"]), select(&SEVERAL_LINES[..]));
    let starts = select(&["", "", "export ", "  ", "# ", "#"][..]);
    let signs = select(&["=", "=", " = ", ": "][..]);
    let ends = select(&["", "", "  ", " # was §", "\n", "\n# it's §"][..]);
    (starts, select(&NAMES[..]), signs, prop_oneof![4 => one_line, 1 => several_lines], ends).prop_map(
        |(start, name, sign, (quote, value), end)| {
            let value = if start.contains('#') { value.replace('\n', "\n#") } else { value.to_owned() };
            format!("{start}{name}{sign}{quote}{value}{quote}{end}\n")
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(22), ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn no_planted_secret_appears_inside(
        entries in prop::collection::vec(entry(), 1..6),
        secret in "[A-Za-z0-9]{6,12}[0-9][A-Za-z][A-Za-z0-9]{6,12}",
        line_end in select(&["\n", "\r\n"][..]),
    ) {
        let text = format!("{}LAST=true\n", entries.concat()).replace('§', &secret).replace('\n', line_end);
        let plan = Home::default().with(".env", &text).plan();
        let shown = format!("{plan:?}");
        prop_assert!(!shown.contains(&secret[..8]) && !shown.contains(&secret[secret.len() - 8..]), "{text}");
        let copy = plan.place_of("/home/u/project/.env").unwrap().replacement.clone();
        prop_assert!(copy.is_some_and(|copy| copy.contains("\nLAST=true")), "{text}");
    }

    #[test]
    fn any_text_is_copied_or_masked_without_a_panic(
        text in r#"(A=|export |://|\$\{|:-|[ a1=:@/?&;"'`\\#}é\r\n]){0,16}"#,
    ) {
        copy_of(&text);
    }

    #[test]
    fn a_placeholder_is_known_for_one(secret in "[A-Za-z0-9+/_-]{8,60}={0,2}|[0-9a-f]{8,40}") {
        let copy = copy_of(&format!("API_KEY={secret}")).unwrap();
        prop_assert!(is_placeholder(&copy["API_KEY=".len()..]) && !is_placeholder(&secret), "{copy}");
    }
}
