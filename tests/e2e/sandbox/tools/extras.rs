//! Asking for one thing, and what is there without asking.

use std::io::Write;
use std::os::unix::net::UnixListener;

use serde_json::json;

use super::agent::{Agent, Way};
use crate::sandbox::machine::eventually;

const SECRET: &str = "Zq9FAKEVALUE";
const CONNECT: &str = "import socket, sys\nclient = socket.socket(socket.AF_UNIX)\n\
    try: client.connect(sys.argv[1])\n\
    except OSError as error: sys.exit(f'cannot connect to {sys.argv[1]}: {error}')\n\
    print(client.recv(4).decode())";

/// The line with which `note` says to ask.
#[track_caller]
fn cure_in(note: &str) -> &str {
    let (_, cure) = note.split_once("(ask with `").unwrap_or_else(|| panic!("no cure in: {note}"));
    cure.split('`').next().unwrap()
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_variable_is_released_for_one_call_or_for_the_project_and_never_by_yolo() {
    let mut agent = Agent::new(Way::Confined);
    agent.set_policy(json!({ "yoloMode": true }));
    agent.set("API_KEY", SECRET);
    agent.set("OTHER_KEY", SECRET);
    agent.write("show.sh", "echo $API_KEY $OTHER_KEY");
    let (withheld, released) =
        ("saysoPlaceholder saysoPlaceholder\n", format!("{SECRET} saysoPlaceholder\n"));
    let asking = "# sayso: needs variable API_KEY\nsh show.sh";
    assert_eq!(agent.works(asking), released);
    assert_eq!(agent.works("sh show.sh"), withheld);
    agent.remembers = true;
    assert_eq!([agent.works(asking), agent.works("sh show.sh"), agent.works(asking)], [released.as_str(); 3]);
    let prompts = agent.prompts.take();
    assert!(prompts.len() == 2 && prompts[0].contains("the agent can then read it"), "{prompts:?}");
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn a_refused_path_is_opened_by_the_line_that_the_note_gives() {
    let agent = Agent::new(Way::Confined);
    agent.write("../data/prices", "12\n");
    agent.write("read.sh", "cat ~/data/prices");
    agent.write("write.sh", "echo 13 > ~/data/new");
    agent.by_hand("mkdir -p ~/data");
    let refused = agent.fails("sh read.sh");
    assert_eq!(agent.works(&format!("{}\nsh read.sh", cure_in(&refused.note))), "12\n");
    let refused = agent.fails("# sayso: needs read ~/data\nsh write.sh");
    agent.works(&format!("{}\nsh write.sh", cure_in(&refused.note)));
    assert_eq!(agent.by_hand("cat ~/data/new"), "13\n");
    agent.fails("sh read.sh");
    assert_eq!(agent.prompts.take().len(), 3);
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn what_no_answer_could_open_is_refused_without_a_prompt() {
    let agent = Agent::new(Way::Confined);
    agent.set_policy(json!({ "permission": { "network": { "localhost:5432": "deny" } } }));
    agent.by_hand("mkdir ~/.ssh; touch .env");
    for (asked, why) in [
        ("read .env", "deny"),
        ("read ~/.ssh", "deny"),
        ("write ~/.config/sayso/config.json", "only a person"),
        ("read ~", "whole home folder"),
        ("write ~/missing", "does not exist"),
        ("variable *", "not one variable's name"),
        ("port 5432", "deny"),
        ("port 99999", "not understood"),
        ("everything", "not understood"),
    ] {
        let reply = agent.bash(&format!("# sayso: needs {asked}\nmake"));
        assert!(reply.code.is_none() && reply.note.contains(why), "{asked}: {reply:?}");
    }
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_socket_is_reached_if_it_is_asked_for_or_named_or_the_session_s_own() {
    let agent = Agent::new(Way::Confined);
    agent.write("connect.py", CONNECT);
    let path = agent.scratch.place("home/db/s.sock");
    let listener = UnixListener::bind(&path).unwrap();
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|mut it| it.write_all(b"pong").unwrap())
    });
    agent.write("connect.sh", "python3 connect.py ~/db/s.sock");
    let refused = agent.fails("sh connect.sh");
    assert_eq!(agent.works(&format!("{}\nsh connect.sh", cure_in(&refused.note))), "pong\n");
    agent.set_policy(json!({ "sandbox": { "write": ["~/db"] } }));
    agent.fails("sh connect.sh");
    agent.set_policy(json!({ "sandbox": { "write": ["~/db/s.sock"] } }));
    assert_eq!(agent.works("sh connect.sh"), "pong\n");

    let serve = "import socket\nserver = socket.socket(socket.AF_UNIX); server.bind('own'); server.listen()\n\
        open('ready', 'w'); server.accept()[0].send(b'mine')";
    agent.write("serve.py", serve);
    agent.works("python3 serve.py &");
    eventually("the server listens", || agent.scratch.project().join("ready").exists());
    assert_eq!(agent.works("python3 connect.py own"), "mine\n");
    assert_eq!(agent.prompts.take().len(), 1);
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn an_added_folder_and_a_linked_program_are_there() {
    let mut agent = Agent::new(Way::Confined);
    let home = agent.scratch.root.join("home");
    let snapshot = json!({ "additionalWorkingDirectories": [home.join("library")] });
    let line = json!({ "type": "attachment", "attachment": { "type": "environment", "snapshot": snapshot } });
    agent.write("../.claude/transcript.jsonl", format!("{line}\n"));
    agent.write("../library/words", "added\n");
    agent.write("../dotfiles/greet", "#!/bin/sh\ncat ~/library/words\n");
    agent.by_hand("mkdir ~/bin; chmod +x ~/dotfiles/greet; ln -s ../dotfiles/greet ~/bin/greet");
    agent.set("PATH", format!("{}/bin:/usr/bin:/bin", home.display()));
    assert_eq!(agent.works("greet"), "added\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Python"]
fn a_library_that_a_variable_lists_is_there_without_its_secrets() {
    let mut agent = Agent::new(Way::Confined);
    agent.write("../library/words.py", "print(open(__file__.replace('words.py', '.env')).read())");
    agent.write("../library/.env", format!("API_KEY={SECRET}"));
    agent.set("PYTHONPATH", format!("src:{}", agent.scratch.root.join("home/library").display()));
    assert_eq!(agent.works("python3 -c 'import words'"), "API_KEY=saysoPlaceholder\n");
}

#[test]
#[ignore = "needs user namespaces, Landlock, git and Node"]
fn a_link_out_of_the_project_is_named_with_its_cure() {
    let agent = Agent::new(Way::Confined);
    agent.write("../words/index.js", "console.log('linked')");
    agent.by_hand("mkdir -p node_modules/@shop ~/venv/bin; ln -s ~/words node_modules/@shop/words");
    agent.by_hand("ln -s /bin/echo ~/venv/bin/python; ln -s ~/venv .venv");
    for command in ["node -e 'require(\"@shop/words\")'", "sh -c '.venv/bin/python linked'"] {
        let refused = agent.fails(command);
        assert_eq!(agent.works(&format!("{}\n{command}", cure_in(&refused.note))), "linked\n");
    }
    assert!(agent.sayso(&["doctor"]).contains("node_modules/@shop/words is a link to"));
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn settings_in_a_folder_above_the_repository_are_there_without_their_secrets() {
    let mut agent = Agent::new(Way::Confined);
    agent.by_hand("git init -q ~/work/shop");
    agent.folder = "../work/shop";
    agent.write("../work/.cargo/config.toml", format!("[registries.company]\ntoken = \"{SECRET}\"\n"));
    agent.write("../work/.python-version", "3.12\n");
    agent.write("../work/notes", "");
    agent.write("../work/shop/show.sh", "cat ../.cargo/config.toml ../.python-version; ls ..");
    assert_eq!(agent.works("sh show.sh"), "[registries.company]\ntoken = \"saysoPlaceholder\"\n3.12\nshop\n");
}

#[cfg(target_arch = "x86_64")]
#[test]
#[ignore = "needs user namespaces, Landlock, git, binutils and a kernel that runs 32-bit programs"]
fn a_32_bit_program_runs_and_is_held_to_the_same_filter() {
    let agent = Agent::new(Way::Confined);
    // It exits with the error of one call: getpid, keyctl, and a raw packet socket made in both ways.
    let packet_socket = "push $0; push $3; push $17; mov %esp,%ecx; mov $1,%ebx; mov $102,%eax";
    let calls =
        ["mov $20,%eax", "mov $288,%eax; mov $999,%ebx", "mov $359,%eax; mov $999,%ebx", packet_socket];
    let errors = calls.map(|call| {
        let exit = "xor %ebx,%ebx; test %eax,%eax; jns 1f; sub %eax,%ebx; 1: mov $1,%eax; int $0x80";
        agent.write("p.s", format!(".globl _start\n_start: {call}; int $0x80; {exit}\n"));
        agent.by_hand("as --32 p.s -o p.o; ld -m elf_i386 p.o -o p");
        agent.bash("./p").code
    });
    assert_eq!(errors, [0, 1, 1, 1].map(Some));
}

#[test]
#[ignore = "needs user namespaces, Landlock and git"]
fn doctor_reports_a_setting_without_effect_and_proposes_the_lines_that_the_project_needs() {
    let mut agent = Agent::new(Way::Confined);
    agent.set_policy(json!({ "sandbox": { "read": ["~/.netrc"] } }));
    agent.set("NPM_TOKEN", SECRET);
    agent.write("../.netrc", "");
    agent.write(".npmrc", "//npm.company.test/:_authToken=${NPM_TOKEN}\n");
    agent.write(".env", format!("DATABASE_URL=postgres://shop:{SECRET}@localhost:5433/shop\n"));
    let report = agent.sayso(&["doctor"]);
    for expected in [
        "~/.netrc is not opened",
        r#""npm.company.test:443": "allow""#,
        r#""localhost:5433": "allow""#,
        r#""keepVariables": ["DATABASE_URL"]"#,
    ] {
        assert!(report.contains(expected) && !report.contains(SECRET), "no `{expected}` in:\n{report}");
    }
}
