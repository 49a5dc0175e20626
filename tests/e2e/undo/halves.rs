//! An undo that is partly blocked loses nothing, and misleads nobody.

use serde_json::{Value, json};

use super::project::Project;

const REPOSITORY: &str = "git init -q; echo a > a; echo build/ > .gitignore; git add .; git commit -qm a";

#[test]
fn the_only_copy_stays_when_its_origin_cannot_come_back() {
    for (setup, mess, later) in [
        ("echo precious > draft", "mv draft final", "echo next > draft"),
        ("echo precious > draft", "mv draft final; echo more >> final", "echo next > draft"),
        ("echo precious > draft", "mv draft a", "echo next > draft"),
        ("mkdir build; echo precious > build/result", "mv build results", "true"),
        ("echo precious >> a", "git stash -q", "echo later >> a"),
    ] {
        let project = Project::new(&format!("{REPOSITORY}; {setup}"));
        project.script(mess);
        project.sh(later);
        assert!(project.undo(&[], 1).contains("the only copy"), "{mess}");
        project.sh("grep -rq precious ./* || git stash show -p | grep -q precious");
    }
}

#[test]
fn an_undo_that_put_nothing_back_is_tried_again_and_goes_no_further() {
    let project = Project::new("echo precious > n");
    project.script("echo good > feature");
    project.script("echo junk > n");
    project.sh("echo more >> n");
    assert!(project.undo(&[], 1).contains("To go further back, run: sayso undo 1"));
    project.sh("echo junk > n");
    project.undo(&[], 0);
    assert_eq!(project.sh("cat feature n"), "good\nprecious\n");
}

#[test]
fn a_call_at_a_hosts_prompt_owns_nothing_unless_it_ends() {
    let project = Project::new("mkdir notes; echo n > notes/a");
    project.hook("PreToolUse", "refused", "rm -r notes");
    project.sh("echo precious > mine");
    assert!(project.undo(&[], 0).contains("nothing to undo"));
    assert_eq!(project.changes()[0]["call"], Value::Null);
    project.call("rm -r notes");
    project.undo(&[], 0);
    assert_eq!(project.sh("cat mine notes/a"), "precious\nn\n");
}

#[test]
fn a_subfolder_stays_with_its_store_once_the_repository_is_deleted() {
    let mut project = Project::new(&format!("{REPOSITORY}; mkdir web"));
    project.root.push("web");
    project.script("rm -rf ../.git");
    project.script("touch x");
    project.undo(&["1"], 0);
    assert_eq!(project.sh("git log --format=%s; ls"), "a\nx\n");
}

#[test]
fn a_switch_that_stays_keeps_its_files_and_other_work_comes_back() {
    let branch =
        "git switch -qc feat; echo f > f; echo feat > a; git add .; git commit -qm f; git switch -q main";
    let project = Project::new(&format!("{REPOSITORY}; {branch}; echo precious > n"));
    project.script("git switch -q feat; rm n");
    project.sh("echo m > m; git add m; git commit -qm m");
    project.undo(&[], 1);
    assert_eq!(project.sh("git status -s"), "?? n\n");
}

#[test]
fn a_removed_worktree_comes_back_with_its_branch_or_is_named_as_lost() {
    let project =
        Project::new(&format!("{REPOSITORY}; git worktree add -q wt -b x; git worktree add -q ../out -b y"));
    project.script("git worktree remove --force wt; git branch -qD x");
    project.undo(&[], 0);
    assert_eq!(project.sh("git -C wt status -sb"), "## x\n");
    assert!(project.script("git worktree remove --force ../out").contains("CANNOT BE UNDONE"));
    assert!(project.undo(&["3"], 1).contains("worktree out: no copy was kept"));
}

#[test]
fn what_is_too_much_to_keep_can_be_moved_out_of_the_way() {
    let project = Project::with_settings(json!({ "undo": { "maxMegabytes": 1 } }), "echo precious > n");
    project.script("head -c 2000000 /dev/urandom > n");
    assert!(project.undo(&[], 1).contains("move it away first"));
    project.sh("mv n ..");
    project.undo(&[], 0);
    assert_eq!(project.sh("cat n"), "precious\n");
}

#[test]
fn replaced_history_is_told_and_packing_is_passed_over() {
    let project = Project::new(REPOSITORY);
    project.script("touch new");
    assert_eq!(project.script("git gc -q"), "");
    assert!(project.undo(&[], 0).contains("remove   new"));
    assert!(
        project.script("rm -rf .git; git init -q; git add .; git commit -qm new").contains("branch main")
    );
}
