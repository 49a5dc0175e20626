//! The effects of the everyday tools, as a rule on the surface `effect` meets them.

use sayso_adapters_fs::FsProbe;
use sayso_domain::{Action, EffectKind, ToolCall};

use crate::support::scratch::Scratch;

/// For each effect: commands that have it, and none beyond `inspect`.
const ONLY: [(EffectKind, &str); 2] = [
    (
        EffectKind::Inspect,
        r#"cat a | sort -u | uniq -c | head -5
        sed -n '1,80p' a
        awk -F: '$3 > 5 {print $1}' a
        jq -r .env a
        yq .on a
        xxd -l 16 a
        sha256sum -c a
        openssl x509 -in a -noout -dates
        tar tzf a.tgz
        unzip -l a.zip
        gzip -dc a.gz
        find . -name '*.go' -exec grep -l Foo {} +
        find . -name '*.go' | xargs grep -l Foo
        fd -e rs | xargs wc -l
        ps aux
        ps -eo pid,etime
        lsof -i :3000
        date -u +%F
        hostname -s
        tee /dev/null
        patch --dry-run -p1 -i a"#,
    ),
    (
        EffectKind::Edit,
        "sed -i s/a/b/ a
        sort -o b a
        uniq a b
        cp -r src b
        mv a b
        chmod +x a
        mktemp -d
        dd if=a of=b
        tar czf b.tgz src
        gzip a
        yq -i .a=1 a
        find . -name '*.pyc' -delete
        find dist -type f -delete",
    ),
];

/// For each effect: commands that have it, whatever else they do.
const AMONG: [(EffectKind, &str); 4] = [
    (
        EffectKind::Discard,
        "find . -name '*.rs' -delete
        find . -delete -name '*.pyc'
        find . ! -name '*.pyc' -delete
        find . -name a -o -name '*.pyc' -rm
        tar cf b --remove-files src
        shred a
        mv a /dev/null",
    ),
    (
        EffectKind::Reveal,
        r#"ps axe
        jq -n env
        awk 'BEGIN {print ENVIRON["A"]}'
        openssl rsa -in a -text"#,
    ),
    (
        EffectKind::System,
        "date -s 10:00
        date 01010000
        hostname new
        chmod u+s a
        kill -9 -1
        sysctl -w a=1
        crontab a",
    ),
    (
        EffectKind::Destroy,
        "find ~ -delete
        find . -delete
        chmod -R 777 /
        dd if=a of=/dev/sda
        mkfs.ext4 /dev/sda1",
    ),
];

/// They write files that they do not name, or run code.
const NOT_VOUCHED_FOR: &str = r#"tar xf a.tar
    unzip a.zip
    unzip a.zip -l '*'
    gunzip a.gz
    xz -t -d a.xz
    patch -p1 -i a
    sed -f a b
    awk -f a b
    awk '{print | "sh"}' a
    yq -s .name a
    openssl dgst -engine ./a.so a
    nm --plugin ./a.so a
    man ./a
    pkill node"#;

/// Asserts what each line gets where `bash` has the action `unnamed`, and `effect` has `rules`.
fn assert_each(lines: &str, unnamed: &str, rules: &str, expected: Action) {
    let scratch = Scratch::outside_temporary_folders();
    for file in ["a", "src/c", "dist/d"] {
        scratch.write(&format!("home/project/{file}"), "");
    }
    let policy = super::policy_in(&scratch, &super::with_effect_rules(unnamed, rules));
    let decide = |line: &str| policy.decide(&ToolCall::shell(line), &FsProbe, &[]).action();
    let wrong: Vec<&str> = lines.lines().map(str::trim).filter(|line| decide(line) != expected).collect();
    assert!(wrong.is_empty(), "not {expected:?} under {rules}: {wrong:#?}");
}

#[test]
fn a_tool_is_allowed_by_the_effect_that_it_has() {
    for (effect, lines) in ONLY {
        let rules = match effect {
            EffectKind::Inspect => r#""inspect": "allow""#.to_owned(),
            _ => format!(r#""inspect": "allow", "{effect}": "allow""#),
        };
        assert_each(lines, "ask", &rules, Action::Allow);
    }
}

#[test]
fn a_tool_is_refused_by_any_effect_that_it_has() {
    for (effect, lines) in ONLY.into_iter().chain(AMONG) {
        assert_each(lines, "allow", &format!(r#""{effect}": "deny""#), Action::Deny);
    }
}

#[test]
fn no_effect_allows_a_tool_that_may_do_more() {
    assert_each(NOT_VOUCHED_FOR, "ask", r#""inspect": "allow", "edit": "allow""#, Action::Ask);
}
