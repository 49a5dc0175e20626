//! What a snapshot keeps, and what it only names.

use serde_json::json;

use super::project::{Project, paths, read_tree};
use crate::support::scratch::POLICY;

fn store_holds(project: &Project, text: &str) -> bool {
    let holds = |bytes: &Vec<u8>| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    read_tree(&project.store()).values().any(|(_, bytes)| holds(bytes))
}

#[test]
fn no_secret_is_stored_even_after_a_move() {
    let project =
        Project::new("mkdir -p a/b; for f in .env a/b/.env.local a/tls.key; do echo hush-hush > $f; done");
    project.script("echo in-the-open > open; echo hush-hush >> a/tls.key; mv .env plain");
    project.call("API_TOKEN=hush-hush sh other.sh 2>/dev/null || touch made");
    project.call("cat > note <<EOF\nfirst\nEOF\n# hush-hush");
    project.script("echo more >> plain; mv plain moved; echo more >> moved");
    project.hook("SessionStart", "", "");
    project.script("mv moved plain; echo hush-hush > plain");
    assert!(store_holds(&project, "in-the-open") && !store_holds(&project, "hush-hush"));
    project.undo(&["--since", "1"], 1);
    assert_eq!(project.sh("cat plain"), "hush-hush\n", "the only copy is never removed");
    assert!(read_tree(project.store().parent().unwrap()).values().all(|(mode, _)| mode & 0o077 == 0));
}

#[test]
fn a_file_that_has_become_a_secret_is_not_shown() {
    let project = Project::new("echo hush-hush > private.txt");
    project.script("rm private.txt");
    assert!(project.sayso(&["changes", "1"]).stdout.contains("-hush-hush"));
    project.scratch.write(POLICY, r#"{"permission": {"path": {"*private.txt": "deny"}}}"#);
    let shown = project.sayso(&["changes", "1"]).stdout;
    assert!(shown.contains("the policy refuses") && !shown.contains("hush-hush"), "{shown}");
}

#[test]
fn only_folders_that_tools_make_are_skipped() {
    let folders = "node_modules dist src/build cache env";
    let project = Project::new(&format!(
        "git init -q; echo /dist > .gitignore; for f in {folders}; do mkdir -p $f; echo $f > $f/x; done
         touch cache/CACHEDIR.TAG env/pyvenv.cfg"
    ));
    project.script("touch src/CACHEDIR.TAG node_modules/y; chmod 750 src");
    project.script(&format!("rm -r {folders}"));
    let said = project.undo(&[], 1);
    for folder in ["node_modules", "dist", "cache", "env"] {
        assert!(said.contains(&format!("{folder}: no copy was kept")), "{said}");
    }
    assert_eq!(project.sh("ls; cat src/build/x"), "src\nsrc/build\n");
}

#[test]
fn a_file_that_a_call_names_is_covered_wherever_it_lies() {
    let project = Project::new("mkdir -p node_modules/x; echo patched > node_modules/x/index.js");
    project.call("echo other > node_modules/x/index.js");
    project.undo(&[], 0);
    assert_eq!(project.sh("cat node_modules/x/index.js"), "patched\n");
}

#[test]
fn a_large_file_is_saved_from_deletion_with_no_copy() {
    let project = Project::new("truncate -s 40M large; echo end >> large");
    let before = project.sh("cksum large");
    project.script("mv large moved");
    assert!(project.script("rm moved").contains("sayso undo 2"));
    assert!(
        project.store().join("packs").read_dir().into_iter().flatten().all(|it| it
            .unwrap()
            .metadata()
            .unwrap()
            .len()
            < 1000)
    );
    project.undo(&["--since", "1"], 0);
    assert_eq!(project.sh("cksum *"), before);

    // Only a reflink outlasts a write.
    if project.script("echo more >> large").contains("CANNOT BE UNDONE") {
        assert!(project.undo(&[], 1).contains("too large"));
        assert_eq!(project.sh("tail -c 9 large"), "end\nmore\n");
    } else {
        project.undo(&[], 0);
        assert_eq!(project.sh("cksum *"), before);
    }
}

#[test]
fn a_pipe_and_a_state_folder_in_the_project_are_passed_over() {
    let project = Project::new(
        "mkfifo pipe; mkdir state; mkdir -p ~/.local; ln -s $PWD/state ~/.local/state; echo a > a",
    );
    project.script("rm a pipe");
    assert_eq!(project.changes().iter().map(paths).collect::<Vec<_>>(), [["deleted a"]]);
}

#[test]
fn folders_that_were_made_read_only_come_back() {
    let project = Project::new("mkdir -p a/b c; echo x > a/b/x; echo y > c/y; chmod 555 c");
    let before = project.files();
    project.script("rm a/b/x; mkdir a/new; touch a/new/z; chmod -R a-w a; chmod 755 c; rm -r c");
    project.undo(&[], 0);
    assert_eq!(project.files(), before);
    project.sh("chmod 755 c");
}

#[test]
fn undo_follows_its_setting() {
    for (policy, is_on) in [
        (json!({}), false),
        (json!({ "undo": true }), true),
        (json!({ "sandbox": true }), true),
        (json!({ "extends": ["preset:standard"], "undo": { "maxDays": 2 } }), true),
        (json!({ "extends": ["preset:standard"], "undo": false }), false),
    ] {
        let project = Project::new("echo a > a");
        project.scratch.write(POLICY, policy.to_string());
        project.script("rm a");
        assert_eq!(project.changes().len(), usize::from(is_on), "{policy}");
    }
    let project = Project::with_settings(json!({ "undo": { "maxDays": 0 } }), "true");
    assert!(project.sayso(&["check", "ls"]).stderr.contains("at least 1"));
}

#[test]
fn the_oldest_changes_go_when_the_store_is_full_or_they_are_old() {
    let project = Project::with_settings(json!({ "undo": { "maxMegabytes": 2 } }), "echo a > a");
    (0..12).for_each(|_| drop(project.script("head -c 400000 /dev/urandom > data")));
    let size: usize = read_tree(&project.store()).values().map(|(_, bytes)| bytes.len()).sum();
    assert!(size < 2_100_000 && (2..6).contains(&project.changes().len()), "{size}");
    let before = project.files();
    project.script("rm a data");
    project.undo(&[], 0);
    assert_eq!(project.files(), before);

    let store = project.store().display().to_string();
    let backdate = r#"s/"at":\d+/"at":1/; s/"pruned":\[.*?\]/"pruned":[0,0]/"#;
    project.sh(&format!("perl -pi -e '{backdate}' {store}/journal/* {store}/calls.json"));
    project.script("rm a");
    assert_eq!(project.changes().iter().map(paths).collect::<Vec<_>>(), [["deleted a"]]);
}

#[test]
fn a_new_file_that_gets_a_deleted_secrets_inode_is_covered() {
    let project = Project::new("echo hush-hush > .env");
    project.script("sleep 0.05; rm .env; echo in-the-open > work");
    assert!(store_holds(&project, "in-the-open"));
}

#[test]
fn a_tracked_or_named_file_in_a_skipped_folder_is_covered_in_every_call() {
    for version in [2, 4] {
        let project = Project::new(&format!(
            "git init -q; git config index.version {version}; mkdir -p src/build; echo one > src/build/gen.py
             touch src/build/a; git add .; git commit -qm one
             echo build/ > .gitignore; echo mine >> src/build/gen.py"
        ));
        assert!(project.script("git checkout -q -- .").contains("src/build/gen.py"));
        project.undo(&[], 0);
        project.call("echo notes > src/build/notes.md");
        assert!(project.script("rm -r src/build").contains("src/build/notes.md"));
        project.undo(&[], 1);
        assert_eq!(project.sh("cat src/build/gen.py src/build/notes.md"), "one\nmine\nnotes\n");
    }
}

#[test]
fn the_sandboxs_stand_in_is_nobodys_work() {
    let project = Project::new("true");
    let mark = "# sayso holds this folder while a confined command runs, and then removes it.\n*\n";
    project.script(&format!("mkdir .claude; printf '{mark}' > .claude/.gitignore; touch a"));
    assert_eq!(project.changes().iter().map(paths).collect::<Vec<_>>(), [["added a"]]);
}

#[test]
fn a_file_comes_back_into_a_folder_that_is_read_only_or_was_closed() {
    let project = Project::new("mkdir ro z; echo r > ro/f; echo z > z/f; chmod 555 ro");
    let before = project.files();
    assert!(project.script("chmod u+w ro; rm ro/f z/f; chmod u-w ro; chmod 000 z").contains("z/f"));
    // Only root sees into the closed folder at once.
    if project.sayso(&["undo", "--yes"]).code == 1 {
        project.undo(&["1"], 0);
    }
    assert_eq!(project.files(), before);
    project.sh("chmod 755 ro");
}
