//! The presets are convenient, and no spelling turns one of their readers into something else.

use sayso_adapters_fs::FsProbe;
use sayso_adapters_fs::policy::{Format, PolicyFile};
use sayso_domain::{Action, NoFiles, Origin, Policy, ToolCall, Workspace};

use crate::support::scratch::Scratch;

const READS: &str = r#"
ls -la src
cat README.md | head -20
grep -rn 'fn main' src --include='*.rs'
grep -o -i -e --pre notes.txt
rg -n --pre-glob '*.pdf' TODO src
find . -name '*.rs' -type f -exec wc -l {} +
sed -n '10,20p' README.md
sed -n "1,$((2 + 3))p" README.md
sed -E 's/[[:space:]/]+/ w /g; /^w /d' README.md
sed -n '/start/,/end/{/skip/!p}' README.md
sed 's/a/b/w /dev/stdout' README.md
sort -k2 -t o notes.txt | uniq -c
git status --short && git --no-pager log --oneline -5
git -C src diff --stat HEAD~1 -- lib.rs
git diff --output-indicator-new=+
cd src && ls 2>/dev/null
for f in a b; do wc -l "$f"; done
while read -r line; do echo "$line" > /dev/stderr; done < notes.txt
timeout 5 jq -r .name package.json
date -d 1day +%F
cat .env.example
"#;

/// A reader that is made to write, delete or run something.
const TURNED_READERS: &str = r#"
find . -delete
find -delete
find -- . -delete
find . -fprintf out -name -delete
find . -name a -o -\delete
find . -exec ls {} + -delete
find . -exec rm {} +
find . -execdir sh -c 'rm "$1"' sh {} ';'
find . -ok touch {} ';'
find . -fprint out
find . -fprintf out %p
find . -fls out
find . $(echo -delete)
x=-delete; find . $x
echo -delete | xargs find .
rg --pre cat a
rg a --pre=cat
rg a "--$(echo pre)=cat"
rg --hostname-bin=ls a
RIPGREP_CONFIG_PATH=options rg a
sed -i s/a/b/ f
sed s/a/b/ f -i
sed -i '' s/a/b/ f
sed -ni.bak p f
sed -Esi p f
sed --in-place=.bak p f
sed --in p f
sed -{n,i} p f
sed -n 'w out' f
sed -n -e p -e 'W out' f
sed --expression='1wout' f
sed 's/a/b/gw out' f
sed 's/[[:alpha:]/]/#/w out' f
sed '1e ls' f
sed s/a/ls/e f
sed "s/a/b/$(echo w out)" f
sed -f script f
sed --file=script f
sort -o out f
sort -ruoout f
sort f --out=out
sort --compress-prog=cat f
uniq f out
uniq -c f out
tree -ao out
tree -R -H . -L 1
file -C -m magic
file --compile
date -us tomorrow
date --set=tomorrow
date 010112002030
git diff --output=out
git log -p --output out
git -C src show --outpu=out
git stash list --output=out
git diff --ext-diff
git grep -Ocat a
git grep --open-files-in-pager=cat a
git -c core.pager=ls log
git -c diff.external=./run diff
git -c alias.status=!ls status
git --exec-path=. status
GIT_EXTERNAL_DIFF=./run git diff
git branch -D main
git branch new
git remote -v add a b
timeout 5 /usr/bin/env sed -i p f
bash -c 'sort -o out f'
PATH=. ls
printf -v PATH .; ls
./ls
"#;

const WRITES: &str = r#"
echo a > out
echo a >> "$(echo out)"
ls &> out
ls >& out
ls 1<> out
> out
{ ls; } > out
cat <<< a >| out
echo a < notes.txt > /dev/stdin
echo a 3< notes.txt 1>&3 > /dev/stdout
exec 3< notes.txt; echo a > /dev/fd/3
ls | tee out
ls > >(tee out)
/usr/bin/time -o out ls
flock out ls
sort -T . notes.txt
mkdir new
touch out
git add .
cargo build
python3 -c 'print(1)'
"#;

const SECRETS: &str = r#"
cat .env
cat < config/.env.local
grep -r key ~/.ssh
cd ~ && head .aws/credentials
git show HEAD:.env
sed 'r .env' README.md
"#;

const BUILDS: &str = r#"
cargo test --workspace 2>&1 | tail -20
RUST_LOG=debug timeout 60 cargo test -p app
go test ./... -run TestName
npm test -- --watch=false
pytest -x tests/test_app.py
mkdir -p src/new && make test
"#;

const DESTRUCTIVE: &str = r#"
rm -rf build
/bin/rm build --force -R
ls | xargs rm -fr
git push origin main -f
git -C src reset --hard
git clean -xdf
"#;

fn assert_verdicts(preset: &str, table: &str, right: &[&str]) {
    let commands: Vec<&str> = table.trim().lines().collect();
    let verdicts = Scratch::new().verdicts(&["--preset", preset], &commands);
    assert_eq!(verdicts.len(), commands.len());
    let wrong: Vec<_> =
        commands.iter().zip(verdicts).filter(|(_, it)| !right.contains(&it.as_str())).collect();
    assert!(wrong.is_empty(), "under {preset}, not {right:?}: {wrong:#?}");
}

#[test]
fn both_presets_allow_reading_and_refuse_secrets_and_destruction() {
    for preset in ["everyday", "read-only"] {
        assert_verdicts(preset, READS, &["allow"]);
        assert_verdicts(preset, SECRETS, &["deny"]);
        assert_verdicts(preset, DESTRUCTIVE, &["deny"]);
    }
}

#[test]
fn neither_preset_allows_a_reader_that_writes_deletes_or_runs() {
    assert_verdicts("everyday", TURNED_READERS, &["ask", "deny"]);
    assert_verdicts("read-only", TURNED_READERS, &["deny"]);
}

#[test]
fn everyday_allows_builds_and_tests() {
    assert_verdicts("everyday", BUILDS, &["allow"]);
}

#[test]
fn read_only_lets_nothing_write() {
    assert_verdicts("read-only", WRITES, &["deny"]);
    for tool in ["write", "edit", "unknown", "mcp__files__save"] {
        let input = r#"{"path": "a"}"#;
        let ran = Scratch::new().run(&["check", "--preset", "read-only", "--tool", tool, "--input", input]);
        assert_eq!(ran.code, 1, "{tool}: {ran:?}");
    }
}

fn standard_in(root: &str, home: &str) -> Policy {
    let text = include_bytes!("../../../crates/adapters-fs/presets/standard.jsonc");
    let file = PolicyFile::parse("preset:standard", text, Format::Json, Origin::Global);
    Policy::compose(vec![file.scope], Workspace::new(root).with_home(home))
}

#[test]
fn a_home_in_a_system_folder_is_not_the_system() {
    let policy = standard_in("/opt/me/project", "/opt/me");
    let decide = |path| policy.decide(&ToolCall::read(path), &NoFiles, &[]).action();
    assert_eq!(decide("/opt/me/notes.txt"), Action::Ask);
    assert_eq!(decide("/opt/tool/README"), Action::Allow);
    assert_eq!(decide("/opt/me/.cargo/registry/src/lib.rs"), Action::Allow);
}

#[test]
fn one_answer_opens_a_neighbouring_checkout_and_one_for_writing_covers_reading() {
    let scratch = Scratch::outside_temporary_folders();
    for file in ["lib/.git/HEAD", "lib/src/deep/a.rs", "lib/README.md", "lib/.env", "notes/todo", ".git/HEAD"]
    {
        scratch.write(&format!("home/{file}"), "");
    }
    let home = scratch.root.join("home");
    let policy = standard_in(scratch.project().to_str().unwrap(), home.to_str().unwrap());
    for (approved, later, expected) in [
        ("cat ../lib/src/deep/a.rs", "cat ../lib/README.md", Action::Allow),
        ("cat ../lib/src/deep/a.rs", "cat ../lib/.env", Action::Deny),
        ("cat ../lib/src/deep/a.rs", "touch ../lib/README.md", Action::Ask),
        // The home folder may be a checkout too.
        ("cat ../notes/todo", "cat ../lib/README.md", Action::Ask),
        ("echo x > ../notes/todo", "cat ../notes/todo", Action::Allow),
        ("echo x > ../notes/todo", "cat ../lib/README.md", Action::Ask),
    ] {
        let grants = policy.suggest_grants(&policy.decide(&ToolCall::shell(approved), &FsProbe, &[]));
        let action = policy.decide(&ToolCall::shell(later), &FsProbe, &grants).action();
        assert_eq!(action, expected, "`{later}` after `{approved}`");
    }
}
