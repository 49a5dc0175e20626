//! Many agents on several networks, while the server is killed and restarted.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::server::{PATH, PERSON, Server, config_without_tls};
use super::{CREDENTIALS, Machine, found_nobody, outcome};
use crate::support::running::{Running, read_until};
use crate::support::scratch::{SAYSO, Scratch, finish};

const MACHINES: usize = 10;
const AGENTS: usize = 50;
const ROUNDS: usize = 20;
const ROUNDS_WITH_A_KILL: [usize; 3] = [4, 9, 14];
/// Only keeps a failure from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

/// A network namespace, which has no way out but the links that the test adds.
struct Network(Running);

impl Network {
    fn hold(unshare: &mut Command) -> Self {
        let mut process =
            Running(unshare.args(["--net", "sh", "-c", "echo made; exec cat"]).spawn().unwrap());
        read_until(&mut process.0.stdout, "made");
        Self(process)
    }

    fn id(&self) -> String {
        self.0.0.id().to_string()
    }

    fn program(&self, scratch: &Scratch, program: &str) -> Command {
        let mut command = scratch.program("nsenter");
        command.env("PATH", PATH);
        command.args(["--target", &self.id(), "--user", "--net", "--preserve-credentials", program]);
        command
    }

    fn configure(&self, scratch: &Scratch, commands: &str) {
        let ran = finish(self.program(scratch, "ip").args(["-batch", "-"]), commands);
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    /// A new network, from which this one is `10.0.NUMBER.1`.
    fn branch(&self, scratch: &Scratch, number: usize) -> Self {
        let branch = Self::hold(&mut self.program(scratch, "unshare"));
        let link = format!("link add name to{number} type veth peer name out netns {}", branch.id());
        let address = format!("address add 10.0.{number}.1/24 dev to{number}");
        self.configure(scratch, &format!("{link}\n{address}\nlink set dev to{number} up\n"));
        branch.configure(scratch, &format!("address add 10.0.{number}.2/24 dev out\nlink set dev out up\n"));
        branch
    }
}

struct Person {
    _inbox: Running,
    answers: ChildStdin,
}

impl Person {
    /// Sends each ask that the inbox shows to `shown`, with `number`.
    fn start(mut sayso: Command, number: usize, shown: mpsc::Sender<(usize, Value)>) -> Self {
        sayso.args(["inbox", "--json", "--withdrawals", "--nats", "nats://127.0.0.1"]);
        let mut inbox = Running(sayso.env(CREDENTIALS, PERSON).spawn().unwrap());
        let lines = BufReader::new(inbox.0.stdout.take().unwrap()).lines().map_while(Result::ok);
        std::thread::spawn(move || {
            lines
                .map(|line| serde_json::from_str(&line).unwrap())
                .try_for_each(|ask| shown.send((number, ask)))
        });
        Self { answers: inbox.0.stdin.take().unwrap(), _inbox: inbox }
    }

    fn answer(&mut self, ask: &Value) {
        let subject = ask["subject"].as_str().unwrap();
        let answer = if is_allowed(subject) { "once" } else { "deny" };
        writeln!(self.answers, "{}", json!({ "id": ask["id"], "answer": answer, "reason": subject }))
            .unwrap();
    }
}

fn is_allowed(command: &str) -> bool {
    command.bytes().map(usize::from).sum::<usize>() % 2 == 0
}

/// Makes the agent's calls in turn, and sends each command with its outcome to `ended`.
fn run_agent(
    (network, machine): &(Network, Machine),
    agent: usize,
    ended: &mpsc::Sender<(String, Value)>,
    is_over: &AtomicBool,
) {
    for round in 0..ROUNDS {
        let command = format!("make agent{agent} round{round}");
        // So many processes must not starve the relays, or the tests that run beside this one.
        let mut gate = network.program(&machine.scratch, "nice");
        gate.args(["-n", "19", SAYSO]);
        gate.args(["gate", "--json", "--session", &format!("agent{agent}"), &command]);
        // A new ask is refused while the server is away. Were a waiting one refused, it would be shown twice.
        while !is_over.load(Ordering::Relaxed) {
            let outcome = outcome(gate.spawn().unwrap());
            if !found_nobody(&outcome) {
                ended.send((command, outcome)).unwrap();
                break;
            }
            std::thread::sleep(Duration::from_millis(500));
        }
    }
}

/// Stops the agents, also when the test fails.
struct Over<'a>(&'a AtomicBool);

impl Drop for Over<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
#[ignore = "needs nats-server, iproute2 and user namespaces"]
fn each_of_a_thousand_asks_gets_its_own_answer_while_the_server_is_killed() {
    let desk = Scratch::new();
    let hub = Network::hold(desk.program("unshare").args(["--user", "--map-root-user"]));
    hub.configure(&desk, "link set dev lo up\n");
    let scratch = Scratch::new();
    let command = hub.program(&scratch, "nats-server");
    let mut server = Server::with_command(scratch, command, "0.0.0.0:4222", &config_without_tls());
    let (show, shown) = mpsc::channel();
    let (end, ended) = mpsc::channel();
    let start_machine = |number| {
        let network = hub.branch(&desk, number);
        let machine = Machine::with(|scratch| {
            let mut relay = network.program(scratch, SAYSO);
            relay.args(["relay", "nats", &format!("nats://10.0.{number}.1")]);
            relay
        });
        (network, machine)
    };
    let people = [0, 1].map(|number| Person::start(hub.program(&desk, SAYSO), number, show.clone()));
    let machines: Vec<_> = (0..MACHINES).map(start_machine).collect();
    let is_over = AtomicBool::new(false);

    std::thread::scope(|scope| {
        // A failure closes the inboxes, which ends the asks that agents still wait for.
        let mut people = people;
        let _over = Over(&is_over);
        for agent in 0..AGENTS {
            let (machine, end, is_over) = (&machines[agent % MACHINES], &end, &is_over);
            scope.spawn(move || run_agent(machine, agent, end, is_over));
        }
        let mut subjects = BTreeSet::new();
        let mut answerers = BTreeSet::new();
        for round in 0..ROUNDS {
            let waiting: Vec<_> = (0..AGENTS).map(|_| shown.recv_timeout(PATIENCE).unwrap()).collect();
            // Some answers are on their way when the server dies, some are given without it, and some after.
            for (answered, (person, ask)) in waiting.iter().enumerate() {
                assert!(subjects.insert(ask["subject"].as_str().expect("no withdrawal").to_owned()), "{ask}");
                match answered {
                    15 if ROUNDS_WITH_A_KILL.contains(&round) => server.kill(),
                    35 if ROUNDS_WITH_A_KILL.contains(&round) => {
                        std::thread::sleep(Duration::from_millis(200 * round as u64));
                        server.resume();
                    }
                    _ => {}
                }
                people[*person].answer(ask);
                answerers.insert(*person);
            }
        }
        for _ in 0..AGENTS * ROUNDS {
            let (command, outcome) = ended.recv_timeout(PATIENCE).unwrap();
            assert!(subjects.remove(&command), "{command}");
            assert_eq!(outcome["allowed"], is_allowed(&command), "{outcome}");
            assert_eq!(outcome["settlement"]["findings"][0]["subject"], command, "{outcome}");
        }
        assert!(subjects.is_empty() && shown.try_recv().is_err());
        assert_eq!(answerers.len(), people.len());
    });
}
