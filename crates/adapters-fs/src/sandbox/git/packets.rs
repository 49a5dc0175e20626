//! The little that the keeper reads of git's protocol: which commits a remote has, and what a push would do.

use std::io::{self, Read, Write};

use sayso_domain::plan::Push;

use super::{Carrier, Passage};
use crate::sandbox::run::Run;

const HEADER: usize = 4;
const LONGEST_COMMANDS: usize = 16 << 20;
const MOST_ADVERTISED: usize = 100_000;

fn length_in(header: &[u8]) -> Option<usize> {
    usize::from_str_radix(str::from_utf8(header.get(..HEADER)?).ok()?, 16).ok()
}

fn is_object_name(word: &str) -> bool {
    [40, 64].contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Copies what a remote sends, and notes the commits that its refs hold.
pub(super) fn copy_noting_refs(mut from: impl Read, mut to: impl Write, run: &Run) -> io::Result<()> {
    let mut chunk = vec![0; 64 << 10];
    let mut unread: Option<Vec<u8>> = Some(Vec::new());
    loop {
        let length = from.read(&mut chunk)?;
        if length == 0 {
            return Ok(());
        }
        unread = unread.and_then(|mut unread| {
            unread.extend(&chunk[..length]);
            note_refs(unread, run)
        });
        to.write_all(&chunk[..length])?;
        to.flush()?;
    }
}

/// Returns what is left after the last whole packet, or `None` once the bytes are no longer packets.
fn note_refs(mut bytes: Vec<u8>, run: &Run) -> Option<Vec<u8>> {
    let mut rest = &bytes[..];
    while rest.len() >= HEADER {
        let Some((packet, later)) = rest.split_at_checked(length_in(rest)?.max(HEADER)) else { break };
        let first_word =
            packet[HEADER..].split(|byte| *byte == b' ').next().and_then(|it| str::from_utf8(it).ok());
        let mut advertised = run.advertised.lock();
        if let Some(commit) = first_word.filter(|it| is_object_name(it) && advertised.len() < MOST_ADVERTISED)
        {
            advertised.insert(commit.to_owned());
        }
        rest = later;
    }
    bytes.drain(..bytes.len() - rest.len());
    Some(bytes)
}

impl Carrier {
    /// Reads the commands that start a push, and returns their bytes if the call was allowed all of them.
    pub(super) fn read_push(&self, from: &mut impl Read, passage: &Passage) -> Result<Vec<u8>, String> {
        let unreadable = || "the sandbox cannot read git's push".to_owned();
        let mut bytes = Vec::new();
        while bytes.len() < LONGEST_COMMANDS {
            let start = bytes.len();
            bytes.resize(start + HEADER, 0);
            from.read_exact(&mut bytes[start..]).map_err(|_| unreadable())?;
            let length = length_in(&bytes[start..]).ok_or_else(unreadable)?;
            if length == 0 {
                return Ok(bytes);
            }
            bytes.resize(start + length.max(HEADER), 0);
            from.read_exact(&mut bytes[start + HEADER..]).map_err(|_| unreadable())?;
            if self.run.needs.push != Push::Any {
                self.check_command(&String::from_utf8_lossy(&bytes[start + HEADER..]), passage)?;
            }
        }
        Err(unreadable())
    }

    fn check_command(&self, line: &str, passage: &Passage) -> Result<(), String> {
        let words: Vec<&str> = line.split(['\0', '\n']).next().unwrap_or_default().splitn(3, ' ').collect();
        let is_none = |commit: &str| commit.bytes().all(|byte| byte == b'0');
        let refusal = match words[..] {
            ["shallow", _] => return Ok(()),
            [old, new, name] if is_object_name(old) && is_object_name(new) => {
                match (is_none(old), is_none(new)) {
                    (_, true) => format!("delete {name}"),
                    // Only the project's own repositories are at hand to look at.
                    (false, _) if passage.known.is_some() && !self.is_ancestor(old, new) => {
                        format!("rewrite {name}")
                    }
                    _ => return Ok(()),
                }
            }
            _ => "push in a way that it cannot read".to_owned(),
        };
        Err(format!("the sandbox did not let git {refusal}, since this call was allowed only a plain push"))
    }

    fn is_ancestor(&self, old: &str, new: &str) -> bool {
        let programs = self.run.programs();
        let holds =
            |checkout| programs.read(checkout, &["merge-base", "--is-ancestor", old, new], "").is_some();
        self.run.terms.checkouts.iter().any(holds)
    }
}
