//! Git inside the sandbox, beside git outside it, with real servers, signers and hooks.

mod escapes;
mod world;

use self::world::{World, in_own_namespaces};

struct Scenario {
    name: String,
    /// What the user has done before.
    preparation: String,
    /// The agent's calls.
    calls: Vec<String>,
}

fn scenarios(text: &str) -> Vec<Scenario> {
    let read = |block: &str| {
        let (name, body) = block.split_once('\n').unwrap();
        let (calls, preparation): (Vec<&str>, Vec<&str>) =
            body.lines().partition(|line| line.starts_with("> "));
        let calls = calls.iter().map(|call| call[2..].to_owned()).collect();
        Scenario { name: name.to_owned(), preparation: preparation.join("\n"), calls }
    };
    text.split("\n## ").skip(1).map(read).collect()
}

/// The exit status of each call, and then all that git and the servers hold.
fn play(world: &World, scenario: &Scenario, is_confined: bool) -> (String, String) {
    world.reset();
    world.user(&scenario.preparation);
    let (mut statuses, mut printed) = (String::new(), String::new());
    for call in &scenario.calls {
        let ran = if is_confined { world.agent(&scenario.name, call) } else { world.bare(call) };
        statuses += &format!("{call}: {}\n", ran.code);
        printed += &format!("$ {call}\n{}{}", ran.stdout, ran.stderr);
    }
    (statuses + &world.user(include_str!("state.sh")), printed)
}

#[test]
#[ignore = "needs root, sshd, git-lfs, GnuPG, Python and the Node of SAYSO_HOSTS"]
fn git_ends_the_same_inside_as_outside() {
    if !in_own_namespaces() {
        return;
    }
    let world = World::new();
    let scenarios = scenarios(include_str!("scenarios.txt"));
    assert!(scenarios.len() >= 30);
    let wanted = std::env::var("SAYSO_SCENARIO").unwrap_or_default();
    let mut differing = Vec::new();
    for scenario in scenarios.iter().filter(|scenario| scenario.name.contains(&wanted)) {
        let (bare, printed_bare) = play(&world, scenario, false);
        let has_failed = bare.lines().take(scenario.calls.len()).any(|line| !line.ends_with(": 0"));
        assert_eq!(has_failed, scenario.name.ends_with("fails"), "{}:\n{printed_bare}", scenario.name);
        let (confined, printed) = play(&world, scenario, true);
        if bare != confined || printed.contains(world::PASSWORD) {
            let only = |one: &str, other: &str| {
                one.lines().filter(|it| !other.lines().any(|line| line == *it)).collect::<Vec<_>>().join("\n")
            };
            let (outside, inside) = (only(&bare, &confined), only(&confined, &bare));
            differing.push(format!(
                "## {}\n{printed}only outside:\n{outside}\nonly inside:\n{inside}",
                scenario.name
            ));
        }
    }
    assert!(differing.is_empty(), "{}", differing.join("\n\n"));
}
