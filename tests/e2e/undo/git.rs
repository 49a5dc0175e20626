//! Real git: what a call drops comes back, and what a person does afterwards stays.

use super::project::Project;

/// Two commits, a branch, a tag, two stashes, and staged, unstaged, untracked and ignored work.
const WORK: &str = "
    echo one > a; echo one > b; mkdir sub; echo one > sub/c; echo '*.local' > .gitignore
    git add .; git commit -qm one; echo two >> a; git commit -qam two; git tag -am release v1
    git switch -qc topic/x; echo topic > t; git add t; git commit -qm topic; git switch -q main
    for n in first second; do echo $n >> b; git stash push -qm $n; done
    echo staged >> a; git add a; echo unstaged >> a; echo more >> sub/c
    mkdir notes; echo idea > notes/idea; echo mine > settings.local";

const SHOW: &str = "
    git fsck --no-progress --no-dangling 2>&1; git symbolic-ref HEAD; git for-each-ref; git stash list
    git status --porcelain=v2 --ignored; git diff --cached; git log --oneline
    ls $(git rev-parse --git-dir) | grep ^MERGE || true
    find $(git rev-parse --git-common-dir) -name '*.lock'";

fn repository(init: &str) -> Project {
    Project::new(&format!("{init}\n{WORK}"))
}

#[track_caller]
fn assert_comes_back(project: &Project, mess: &str) {
    let before = (project.sh(SHOW), project.files());
    project.script(mess);
    // It rewrites the index, and stages nothing.
    project.sh("git status >/dev/null 2>&1 || true");
    let said = project.undo(&[], 0);
    assert_eq!(project.sh(SHOW), before.0, "{mess}\n{said}");
    assert_eq!(project.files(), before.1, "{mess}\n{said}");
}

#[test]
fn what_a_call_drops_comes_back() {
    let project = repository("git init -q");
    for mess in [
        "git reset -q --hard",
        "git reset -q --hard HEAD~1",
        "git clean -qffdx",
        "git stash drop -q",
        "git stash drop -q 'stash@{1}'",
        "git stash clear",
        "git stash -qu",
        "git branch -qD topic/x",
        "git tag -d v1",
        "git add -A",
        "git commit -qam three",
        "git commit -q --amend -m other",
        "git switch -qf topic/x",
        "git switch -qc new",
        "git reset -q --hard; git merge -q --no-commit --no-ff topic/x",
        "git branch -qD topic/x; git stash clear
         git reflog expire --expire=now --all; git gc -q --prune=now",
        "git branch -qD topic/x; git tag -d v1",
        "git tag -am new v2; git branch new; git pack-refs --all",
        "rm -rf .git",
        "rm -rf .git *",
    ] {
        assert_comes_back(&project, mess);
    }
}

#[test]
fn every_form_of_index_and_hash_comes_back() {
    for init in [
        "git init -q --object-format=sha256",
        "git init -q; git config index.version 4",
        "git init -q; git config feature.manyFiles true",
    ] {
        let project = repository(init);
        project.sh("echo later > intended; git add -N intended");
        assert_comes_back(&project, "git reset -q --hard HEAD~1; git stash clear");
    }
}

#[test]
fn a_later_commit_and_later_staging_stay() {
    for (mess, later) in [
        ("git add -A", "git commit -qm mine"),
        ("git commit -qam agent", "git commit -q --allow-empty -m mine"),
        ("git reset -q --hard HEAD~1", "git add notes; git commit -qm mine"),
        ("git reset -q --hard", "git add notes"),
        (
            "git commit -qam agent",
            "git switch -qc mine; git commit -q --allow-empty -m mine; git branch -f main",
        ),
        ("git branch made", "git switch -q made"),
        ("git branch -qD topic/x", "git branch topic/x"),
        ("git pack-refs --all; git add -A", "git commit -qm mine; git pack-refs --all"),
    ] {
        let project = repository("git init -q");
        project.script(mess);
        project.sh(later);
        let show =
            "git symbolic-ref HEAD; git for-each-ref; git ls-files -s; git fsck --no-progress --no-dangling";
        let before = project.sh(show);
        let said = project.undo(&[], 1);
        assert_eq!(project.sh(show), before, "{mess}, then {later}\n{said}");
    }
}

#[test]
fn discarded_edits_come_back_beside_a_later_commit() {
    let project = repository("git init -q");
    project.script("git reset -q --hard; git stash drop -q");
    project.sh("git add notes; git commit -qm mine; echo third >> b; git stash push -qm third");
    project.undo(&[], 1);
    assert_eq!(project.sh("cat a; git log -1 --format=%s"), "one\ntwo\nstaged\nunstaged\nmine\n");
    assert_eq!(project.sh("git stash list --format=%s"), "On main: third\nOn main: second\nOn main: first\n");
}

#[test]
fn nothing_is_made_to_point_at_a_pruned_object() {
    let project = repository("git init -q");
    project.script("git branch -qD topic/x; git reset -q");
    project.sh("git reflog expire --expire=now --all; git gc -q --prune=now");
    assert!(project.undo(&[], 1).contains("git no longer has"));
    project.sh("git fsck --no-progress; ! git rev-parse -q --verify topic/x");
}

#[test]
fn a_lock_of_gits_is_respected_and_the_undo_can_be_tried_again() {
    let project = repository("git init -q");
    let before = project.sh(SHOW);
    project.script("git commit -qam agent");
    project.sh("touch .git/index.lock");
    assert!(project.undo(&[], 1).contains("git holds a lock"));
    project.sh("rm .git/index.lock");
    project.undo(&[], 0);
    assert_eq!(project.sh(SHOW), before);
}

#[test]
fn a_nested_repository_comes_back_with_its_commits() {
    let project = repository("git init -q");
    project
        .sh("git init -q lib; cd lib; echo x > x; git add x; git commit -qm unpushed; git init -q ../empty");
    assert!(project.script("rm -rf lib empty").contains("lib/.git"));
    project.undo(&[], 0);
    let shown = project
        .sh("git -C empty status -s; cd lib; git fsck --no-progress; git status -s; git log --format=%s");
    assert_eq!(shown, "unpushed\n");
}

#[test]
fn a_submodule_comes_back() {
    let project = repository("git init -q");
    project.sh("git init -q ../dep; git -C ../dep commit -q --allow-empty -m dep
        git -c protocol.file.allow=always submodule -q add ../dep deps/one
        cd deps/one; git switch -qc work; echo x > x; git add x; git commit -qm unpushed");
    assert_comes_back(&project, "cd deps/one; git switch -q main; git branch -qD work");
    assert_eq!(
        project.sh("git -C deps/one status -sb; git -C deps/one log -1 --format=%s"),
        "## work\nunpushed\n"
    );
}

#[test]
fn a_repository_that_a_call_made_is_never_deleted() {
    let project = Project::new("true");
    project.script("git init -q; echo x > x; git add x; git commit -qm first");
    assert!(project.undo(&[], 1).contains("new repository"));
    assert_eq!(project.sh("ls; git log --format=%s"), "first\n");
}

#[test]
fn a_host_in_a_subfolder_is_covered_in_all_of_the_repository() {
    let mut project = repository("git init -q");
    project.root.push("sub");
    assert_comes_back(&project, "git reset -q --hard; git -C .. clean -qfdx");
    assert!(project.script("rm -rf ../notes ../.git").contains("sayso undo"));
    project.root.pop();
    project.undo(&[], 0);
    assert_eq!(project.sh("cat notes/idea"), "idea\n");
}

#[test]
fn a_linked_worktree_is_covered_and_leaves_the_others_branches_alone() {
    let mut project = repository("git init -q");
    project.sh("git worktree add -q ../linked -b linked");
    project.root.set_file_name("linked");
    project.sh("echo work >> a; git add a");
    for mess in ["git reset -q --hard HEAD~1", "git branch -qD topic/x; git stash clear", "git commit -qm x"]
    {
        assert_comes_back(&project, mess);
    }
    project.script("echo new > new; git -C ../project commit -qm 'another agent'");
    project.undo(&[], 0);
    assert_eq!(project.sh("git log -1 --format=%s main"), "another agent\n");
}

#[test]
fn no_branch_moves_if_the_policy_hides_what_is_checked_out() {
    let policy = serde_json::json!({ "permission": { "path": { "*/.git/*": "deny" } } });
    let project = Project::with_settings(policy, &format!("git init -q\n{WORK}"));
    project.script("git commit -qam agent");
    project.undo(&[], 1);
    assert_eq!(project.sh("git log -1 --format=%s"), "agent\n");
}
