//! What a confined call may leave in git's settings, send to a remote, and pass off as a merge.

use sayso_domain::plan::{
    Carriage, GitSetting, GitUse, Push, Remote, RemoteRights, Repository, SettingsChange, Transfer,
    is_merged_from,
};

fn settings(lines: &str) -> Vec<GitSetting> {
    let pairs = lines.lines().filter_map(|line| line.trim().split_once('='));
    pairs.map(|(key, value)| GitSetting { key: key.to_owned(), value: value.to_owned() }).collect()
}

#[test]
fn only_harmless_settings_stand() {
    let before = "core.hookspath=.husky\nremote.origin.url=https://forge.example/app.git\n";
    let is_writable = |path: &str| path.starts_with("/tmp") || path == "/app/.git/..";
    let repository = Repository { folder: "/app/.git", is_new: false, is_writable: &is_writable };
    let stands = |after: &str| {
        SettingsChange::between(&settings(before), &settings(after), &repository).dropped.is_empty()
    };
    for (added, expected) in [
        ("branch.a.remote=origin", true),
        ("branch.a.remote=https://other.example/a", false),
        ("branch.a.mergeoptions=-s x", false),
        ("remote.lib.url=git@forge.example:lib.git", true),
        ("remote.lib.url=/srv/lib.git", true),
        ("remote.lib.url=/tmp/lib.git", false),
        ("remote.lib.url=ext::sh -c x", false),
        ("remote.lib.url=ssh://-oProxyCommand=x/a", false),
        ("remote.origin.url=https://other.example/app.git", false),
        ("remote.origin.pushurl=https://other.example/app.git", false),
        ("remote.origin.push=+refs/*:refs/*", false),
        ("remote.origin.uploadpack=x", false),
        ("submodule.a.update=rebase", true),
        ("submodule.a.update=!x", false),
        ("core.worktree=..", true),
        ("core.worktree=../..", false),
        ("filter.lfs.clean=git-lfs clean -- %f", true),
        ("filter.lfs.clean=x", false),
        ("include.path=../x", false),
        ("alias.st=!x", false),
    ] {
        assert_eq!(stands(&format!("{before}{added}")), expected, "{added}");
    }
    assert!(stands(&before.replace("origin", "upstream")));
    assert!(!stands(&before.replace("core.hookspath=.husky", "")));
}

#[test]
fn a_remote_is_known_by_any_spelling_and_pushed_to_only_with_the_right() {
    let known = ["https://ada:secret@forge.example/app.git", "git@forge.example:app.git"];
    let carriage = |git, push, address: &str, transfer| {
        let rights = RemoteRights { known: known.map(str::to_owned).into(), git, push };
        match rights.carriage(&Remote::parse(address).ok_or("unreadable")?, transfer)? {
            Carriage::Known(address) => Ok(address),
            Carriage::ByRule(destination) => Ok::<_, &str>(destination.to_string()),
        }
    };
    for (address, expected) in [
        ("https://FORGE.example:443/app/", known[0]),
        ("git@forge.example:app", known[1]),
        ("http://forge.example/app.git", "forge.example:80"),
        ("https://forge.example/app.git/../other.git", "forge.example:443"),
        ("root@forge.example:app.git", "forge.example:22"),
        ("ssh://git@[::1]:2222/app.git", "[::1]:2222"),
    ] {
        assert_eq!(carriage(GitUse::Writes, Push::Never, address, Transfer::Fetch).as_deref(), Ok(expected));
        assert_eq!(carriage(GitUse::Writes, Push::Forward, address, Transfer::Push).as_deref(), Ok(expected));
        assert!(carriage(GitUse::Writes, Push::Never, address, Transfer::Push).is_err(), "{address}");
        assert!(carriage(GitUse::None, Push::Never, address, Transfer::Fetch).is_err(), "{address}");
    }
    assert!(carriage(GitUse::Writes, Push::Any, "/srv/other.git", Transfer::Fetch).is_err());
}

#[test]
fn a_merge_adds_no_line_and_drops_none_that_both_sides_have() {
    let versions = ["a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n"].map(str::to_owned);
    for (result, expected) in [
        ("A\r\nb\r\nc\r\n", true),
        ("A\nb\nC\n", true),
        ("<<<<<<< ours\nA\n||||||| base\na\n=======\na\n>>>>>>> theirs\nb\nC\n", true),
        ("A\nb\nC\nevil\n", false),
        ("A\nC\n", false),
        ("C\nb\nA\n", false),
        ("A\nb\nb\nb\nC\n", false),
        ("A\nb\nC\n>>>>>>> anything: 1\n", false),
        ("<<<<<<< ours\nA\n||||||| base\nevil\n=======\na\n>>>>>>> theirs\nb\nC\n", false),
        ("A\nb\nC\n======= ; evil\n", false),
    ] {
        assert_eq!(is_merged_from(result, &versions), expected, "{result}");
    }
}
