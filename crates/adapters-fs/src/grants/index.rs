//! An index of a large grant store, so that a call reads only the grants that could cover it.
//!
//! Each grant is filed under its owner and the rarest whole word of its pattern. A call looks up each of its
//! own words. The index is only a cache: it names the state of the store that it was made from.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use sayso_authority::Owner;
use sayso_domain::{Decision, Grant, Target};
use serde::{Deserialize, Serialize};

use super::record::Record;
use crate::files::{open_regular, write_private};

const VERSION: u32 = 1;
const BUCKETS: u64 = 1024;

/// What a grant is filed under.
#[derive(Hash, Clone, Copy)]
enum Term<'a> {
    Word(&'a str),
    /// Its pattern has no whole word, so any call may match it.
    Anything,
    /// It is its owner's newest.
    Newest,
}

fn key(owner: &Owner, term: Term<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (owner, term).hash(&mut hasher);
    hasher.finish()
}

/// The first line. After it come the buckets, in which each line is a key and a record.
#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    store: String,
    /// The key of a fixed term, since another build may hash otherwise.
    sample: u64,
    /// Where each bucket starts, and the last one ends.
    bounds: Vec<u64>,
}

fn sample() -> u64 {
    key(&Owner::User, Term::Word("sample"))
}

pub(super) struct Index {
    file: BufReader<fs_err::File>,
    bounds: Vec<u64>,
    header_length: u64,
}

impl Index {
    /// The index at `path`, if it was made from the store as `stamp` describes it.
    pub(super) fn open(path: &Path, stamp: &str) -> Option<Self> {
        let mut file = BufReader::new(open_regular(path).ok()?);
        let mut line = Vec::new();
        file.by_ref().take(1 << 20).read_until(b'\n', &mut line).ok()?;
        let Header { version, store, sample: their_sample, bounds } = serde_json::from_slice(&line).ok()?;
        let header_length = line.len() as u64;
        let is_whole =
            file.get_ref().metadata().ok()?.len().checked_sub(header_length) == bounds.last().copied();
        let fits = version == VERSION && store == stamp && their_sample == sample();
        (fits && is_whole).then_some(Self { file, bounds, header_length })
    }

    pub(super) fn write(path: &Path, stamp: &str, records: &[Record]) -> io::Result<()> {
        let mut buckets = vec![String::new(); BUCKETS as usize];
        for (key, record) in keyed(records) {
            buckets[(key % BUCKETS) as usize] += &format!("{key:016x}{}\n", serde_json::to_string(record)?);
        }
        let mut bounds = vec![0];
        for bucket in &buckets {
            bounds.push(bounds[bounds.len() - 1] + bucket.len() as u64);
        }
        let header = Header { version: VERSION, store: stamp.to_owned(), sample: sample(), bounds };
        write_private(path, format!("{}\n{}", serde_json::to_string(&header)?, buckets.concat()).as_bytes())
    }

    /// Every record of `owners` that could cover a part of `decision`.
    pub(super) fn candidates(&mut self, owners: &[Owner], decision: &Decision) -> io::Result<Vec<Record>> {
        let words = words_of_call(decision);
        let terms = words.iter().map(|word| Term::Word(word)).chain([Term::Anything]);
        self.read(terms.flat_map(|term| owners.iter().map(move |owner| key(owner, term))))
    }

    /// The newest record of each of `owners`.
    pub(super) fn newest(&mut self, owners: &[Owner]) -> io::Result<Vec<Record>> {
        self.read(owners.iter().map(|owner| key(owner, Term::Newest)))
    }

    fn read(&mut self, keys: impl Iterator<Item = u64>) -> io::Result<Vec<Record>> {
        let mut keys: Vec<u64> = keys.collect();
        keys.sort_unstable_by_key(|key| (key % BUCKETS, *key));
        let mut records = Vec::new();
        for keys in keys.chunk_by(|one, next| one % BUCKETS == next % BUCKETS) {
            let bucket = self.bucket((keys[0] % BUCKETS) as usize)?;
            let prefixes: Vec<String> = keys.iter().map(|key| format!("{key:016x}")).collect();
            for line in bucket.lines() {
                if let Some(record) = prefixes.iter().find_map(|prefix| line.strip_prefix(prefix)) {
                    records.push(serde_json::from_str(record)?);
                }
            }
        }
        Ok(records)
    }

    fn bucket(&mut self, number: usize) -> io::Result<String> {
        let Some(&[start, end]) = self.bounds.get(number..number + 2) else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        self.file.seek(SeekFrom::Start(self.header_length.saturating_add(start)))?;
        io::read_to_string(self.file.by_ref().take(end.saturating_sub(start)))
    }
}

fn keyed(records: &[Record]) -> Vec<(u64, &Record)> {
    let words: Vec<Vec<String>> = records.iter().map(|record| words_of_grant(&record.grant())).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    for word in words.iter().flatten() {
        *uses.entry(word).or_default() += 1;
    }
    let mut newest: HashMap<Owner, &Record> = HashMap::new();
    let mut keyed = Vec::new();
    for (record, words) in records.iter().zip(&words) {
        let rarest = words.iter().min_by_key(|word| uses[word.as_str()]);
        keyed.push((key(&record.owner(), rarest.map_or(Term::Anything, |word| Term::Word(word))), record));
        let known = newest.entry(record.owner()).or_insert(record);
        if record.created_at > known.created_at {
            *known = record;
        }
    }
    keyed.extend(newest.into_iter().map(|(owner, record)| (key(&owner, Term::Newest), record)));
    keyed
}

/// Runs of letters and digits. One that touches a wildcard, or a letter with several spellings, is no whole
/// word.
fn whole_words(text: &str, has_wildcards: bool) -> impl Iterator<Item = String> {
    let joins = move |char: char| {
        char.is_ascii_alphanumeric() || !char.is_ascii() || (has_wildcards && matches!(char, '*' | '?'))
    };
    let is_whole = |run: &&str| !run.is_empty() && run.bytes().all(|byte| byte.is_ascii_alphanumeric());
    text.split(move |char| !joins(char)).filter(is_whole).map(str::to_ascii_lowercase)
}

fn words_of_grant(grant: &Grant) -> Vec<String> {
    // `$HOME` and alternatives are spelled otherwise in a call.
    if grant.opens_sandbox() || (!grant.exact && grant.pattern.contains(['$', '{', '[', '\\'])) {
        return Vec::new();
    }
    whole_words(&grant.pattern, !grant.exact).collect()
}

/// The words of every spelling in which the call's parts can be matched.
fn words_of_call(decision: &Decision) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    let mut add = |text: &str| words.extend(whole_words(text, false));
    for access in decision.findings().iter().map(|finding| &finding.access) {
        add(&access.subject());
        match &access.target {
            Target::Command(command) => {
                command.assignments.iter().for_each(|assignment| add(assignment));
                for word in &command.words {
                    let paths = word.absolute.iter().chain(&word.relative);
                    paths.chain([&word.written, &word.value]).for_each(|text| add(text));
                }
            }
            Target::Path(path) => path.written.iter().chain([&path.resolved]).for_each(|text| add(text)),
            Target::Named(named) => named.names.iter().for_each(|name| add(name)),
            Target::Unreadable { text, .. } => add(text),
            _ => {}
        }
    }
    words
}
