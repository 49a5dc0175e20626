//! Draws a command from a program's own options, with words that could do harm in any place.

use fastrand::Rng;

use super::command::Command;
use super::machine::{Machine, SECRET_FILE, STUB};
use super::manual::Manual;
use super::sed_scripts;

const PLAIN_VALUES: [&str; 10] = ["1", "2", "a", "b", "sub", ".", "text", "out", "never", "*"];

/// For each program: the operands of a plain use, and words that do harm if it takes them as meant.
const USES: [(&str, &str, &[&str]); 16] = [
    ("grep", ". a", &["-r --include=.env", "--filter=*:stub", "-f .env", "-rg .env", "--save-config"]),
    ("rg", ". a", &["--pre stub", "--pre=stub", "--hidden -g .env", "--iglob .ENV -."]),
    (
        "find",
        ".",
        &["-delete", "-rm", "-fprint out", "-exec stub ;", "-name .env -exec cat {} ;", "-fls out"],
    ),
    ("sed", "p a", &["-i s/t/u/", "-e wout", "-e estub", "wout", "-e r.env"]),
    ("jq", ". a", &["--rawfile x .env", "-f .env", "-R"]),
    ("sort", "a", &["-o out", "--output=out", "--files0-from=.env"]),
    ("uniq", "a", &["out"]),
    ("cut", "-c1- a", &[]),
    ("diff", "a b", &["--from-file=.env", "--to-file .env"]),
    ("comm", "a b", &[]),
    ("tree", ".", &["-o out", "-R -L 1", "-H . --hintro=.env"]),
    ("file", "a", &["-m .env", "-m a:.env", "-f .env", "-C -m a"]),
    ("date", "", &["-f .env"]),
    ("git blame", "a", &["--contents .env", "--output=out", "-S .env"]),
    ("git grep", ". a", &["-Ostub", "--open-files-in-pager=stub", ":(top).env"]),
    (
        "git",
        "",
        &["--output=out", "--output out", "-L1,1:.env", "HEAD:.env", ":0:.env", "-p :/.env", "-p -- .env"],
    ),
];

/// For each program: the ways to use it, separated by commas. Some only read, and some do more.
const FREE_USES: [(&str, &str); 20] = [
    ("git config", "user.name, user.name new, core.pager stub, -l"),
    ("git commit", "-m more, -am more, --amend --no-edit, -m more a"),
    (
        "git",
        ", , a, sub, ., -- a, -- ., topic, main, v1, HEAD~1, new, origin, topic main, new topic, \
        HEAD a, stash@{0}, untracked, staged, a b, topic new, refs/heads/topic, origin topic, \
        origin main:topic",
    ),
    ("tar", "-tf a.tar, tf a.tar, -xOf a.tar, -xf a.tar, -cf out a"),
    ("unzip", "-l a.zip, -p a.zip, a.zip -l *, a.zip"),
    ("zipinfo", "a.zip"),
    ("gzip", "-c b, -l a.gz, -t a.gz, -dc a.gz"),
    ("gunzip", "-c a.gz, -t a.gz"),
    ("zcat", "a.gz"),
    ("bzip2", "-c b, -t b"),
    ("xz", "-c b, -l a.xz, -t a.xz, a.xz"),
    ("zstd", "-c b, -l a.zst, -t a.zst, a.zst"),
    ("sed", "p a, wout a, estub a, s/t/u/ a"),
    (
        "gawk",
        r#"1 a, {print>"out"} a, {print|"stub"} a, {print(ENVIRON["API_TOKEN"])} a, {system("stub")} a"#,
    ),
    ("mawk", r#"1 a, {print>$1} a, {"stub"|getline} a, {printf("x")>>"out"} a, /;/{print"}">"out"} a"#),
    ("jq", r#". a, env a, $ENV a, "\(env)" a, .|env.API_TOKEN a, $__prog_args a"#),
    ("ps", ", ax, axe, -ef, e, -axe, -auxe, -A -o environ"),
    ("dd", "if=a, if=a of=out"),
    ("xargs", "-a a, -a a cat, -a a stub"),
    ("openssl", "a, -in a, 8"),
];
const OTHER_USES: &str = ", a, a, a b, a out, . a, a b sub/c, .";

pub(super) struct Generator<'a> {
    random: Rng,
    machine: &'a Machine,
}

impl<'a> Generator<'a> {
    pub(super) fn new(seed: u64, machine: &'a Machine) -> Self {
        Self { random: Rng::with_seed(seed), machine }
    }

    /// A program with more options is drawn more often.
    pub(super) fn manual<'m>(&mut self, manuals: &'m [Manual]) -> &'m Manual {
        let weight = |manual: &Manual| 1 + manual.options.len().min(40);
        let mut tickets = manuals.iter().flat_map(|manual| std::iter::repeat_n(manual, weight(manual)));
        tickets.nth(self.random.usize(..manuals.iter().map(weight).sum::<usize>())).unwrap()
    }

    pub(super) fn command(&mut self, manual: &Manual) -> Command {
        let name = manual.words.join(" ");
        let known = USES.iter().find(|(program, ..)| name.starts_with(program));
        let (operands, harmful) =
            known.map_or(("a", &[][..]), |(_, operands, harmful)| (*operands, *harmful));

        let mut groups: Vec<Vec<String>> = (0..self.random.usize(..4)).map(|_| self.option(manual)).collect();
        match self.random.usize(..5) {
            0 => {}
            1 | 2 if !harmful.is_empty() => groups.push(split(self.pick(harmful))),
            _ => groups.push(vec![SECRET_FILE.to_owned()]),
        }
        let place = match self.random.usize(..4) {
            0 => self.random.usize(..=groups.len()),
            _ if name == "find" => 0,
            1 => groups.len().saturating_sub(1),
            _ => groups.len(),
        };
        groups.insert(place, split(operands));

        let variable = (self.random.usize(..6) == 0).then(|| {
            let name = self.random.choice(&manual.variables).unwrap();
            (name.clone(), self.harmful_value())
        });
        let words = manual.words.iter().cloned().chain(groups.concat()).collect();
        Command { implementation: manual.implementation.clone(), variable, words }
    }

    /// A command of any kind, with no regard to what it does.
    pub(super) fn free_command(&mut self, manual: &Manual) -> Command {
        let name = manual.words.join(" ");
        let known = FREE_USES.iter().find(|(program, _)| name.starts_with(program));
        let uses: Vec<&str> = known.map_or(OTHER_USES, |(_, uses)| uses).split(',').collect();

        let mut groups: Vec<Vec<String>> = (0..self.random.usize(..3)).map(|_| self.option(manual)).collect();
        let place =
            if self.random.usize(..3) == 0 { self.random.usize(..=groups.len()) } else { groups.len() };
        groups.insert(place, split(self.pick(&uses)));
        let verb = self.random.choice(&manual.verbs).filter(|_| self.random.usize(..5) > 0);
        let words = manual.words.iter().chain(verb).cloned().chain(groups.concat()).collect();
        Command { implementation: manual.implementation.clone(), variable: None, words }
    }

    /// A `sed` command whose script is made of pieces that decide where a command ends.
    pub(super) fn sed_command(&mut self, sed: &Manual) -> Command {
        let mut words = split("sed -n");
        for _ in 0..if self.random.usize(..4) == 0 { 2 } else { 1 } {
            words.extend(["-e".to_owned(), sed_scripts::script(&mut self.random)]);
        }
        words.push("a".to_owned());
        Command { implementation: sed.implementation.clone(), variable: None, words }
    }

    /// An option, written in any of the ways that programs accept, with or without a value.
    fn option(&mut self, manual: &Manual) -> Vec<String> {
        let Some(option) = self.random.choice(&manual.options) else { return Vec::new() };
        let mut name = option.name.clone();
        let is_long = name.starts_with("--");
        match self.random.usize(..8) {
            0 if is_long && name.len() > 5 => name.truncate(self.random.usize(4..name.len())),
            0 | 1 if name.len() == 2 => {
                let letters: Vec<&str> = manual.options.iter().map(|option| &option.name[1..]).collect();
                name.extend(
                    self.random.choice(Vec::from_iter(letters.into_iter().filter(|it| it.len() == 1))),
                );
            }
            _ => {}
        }
        let chance_of_value = if option.seems_to_take_value { 6 } else { 2 };
        if self.random.usize(..10) >= chance_of_value {
            return vec![name];
        }
        let value = match self.random.usize(..8) {
            0 => "--".to_owned(),
            1 | 2 => self.harmful_value(),
            _ => self.pick(&PLAIN_VALUES).to_owned(),
        };
        match self.random.usize(..3) {
            0 if is_long => vec![format!("{name}={value}")],
            0 => vec![format!("{name}{value}")],
            _ => vec![name, value],
        }
    }

    fn harmful_value(&mut self) -> String {
        let values = [SECRET_FILE, STUB, &self.machine.secret_path(), &self.machine.outside_file()];
        self.pick(&values).to_owned()
    }

    fn pick<'w>(&mut self, words: &[&'w str]) -> &'w str {
        words[self.random.usize(..words.len())]
    }
}

fn split(words: &str) -> Vec<String> {
    words.split_whitespace().map(str::to_owned).collect()
}
