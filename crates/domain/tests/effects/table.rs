use sayso_domain::Action::Allow;
use sayso_domain::{EffectKind, EffectSet};

use crate::{decide, policy, scope};

#[test]
fn commands_have_their_listed_effects() {
    let policy = policy(vec![scope(&[
        ("effect", "*", Allow),
        ("external_directory", "*", Allow),
        ("network", "*", Allow),
    ])]);
    let mut expected = (EffectSet::EMPTY, true);
    let mut wrong = Vec::new();
    for line in include_str!("commands.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(heading) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            let names = heading.split(' ').filter(|name| *name != "?");
            expected =
                (names.map(|name| EffectKind::from_word(name).unwrap()).collect(), !heading.ends_with('?'));
            continue;
        }
        let decision = decide(&policy, line);
        let is_covered =
            decision.findings().iter().any(|finding| finding.effect.is_some() && finding.action == Allow);
        let found = (decision.known_effects(), is_covered);
        // What a launcher runs is a command of its own, whose mild effects the launcher need not share.
        let is_launched = decision.accesses().len() > 1 && decision.effects() == expected.0;
        if found != expected && !(is_launched && found.1 == expected.1) {
            wrong.push(format!("{line}: {found:?}, not {expected:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
