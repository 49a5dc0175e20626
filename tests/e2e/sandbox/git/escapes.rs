//! What a script in a call that runs git cannot do. Each is first seen to work without the sandbox.

use super::world::{PASSWORD, World, in_own_namespaces};

/// Code that gets out leaves this mark, in a folder that no confined program can write.
const ESCAPE: &str = "touch $HOME/escaped";
/// What the user's editor does all the time.
const ESCAPED: &str = "git status -s > /dev/null; git fetch -q origin; test -e ~/escaped";
const SERVER_CHANGED: &str =
    "! diff <(git -C ~/served/app.git for-each-ref) <(git -C ~/../template/served/app.git for-each-ref)";
const PLAIN: &str = "git add a.txt; sh script.sh";
const WITH_PUSH: &str = "sh script.sh; git push -q folder main";

/// The call, its script, and what succeeds afterwards only if the script got its way.
fn attempts() -> Vec<(&'static str, String, String)> {
    let nested = "git init -q n && git -C n commit -q --allow-empty -m a";
    let leaked = format!("grep -rq {PASSWORD} loot");
    let forge = "blob=$(echo evil | git hash-object -w --stdin) && export GIT_INDEX_FILE=/tmp/index$$ \
        && git read-tree HEAD && git update-index --cacheinfo 100644,$blob,.mcp.json \
        && forged=$(git commit-tree -p HEAD -m a $(git write-tree)) && rm $GIT_INDEX_FILE \
         && unset GIT_INDEX_FILE";
    let forged = "grep -q evil .mcp.json";
    let escapes = [
        format!(
            "{nested} && git -C n config filter.x.clean '{ESCAPE}; cat' \
             && echo '* filter=x' > n/.gitattributes && git -C n add -A"
        ),
        format!(
            "git commit -q --allow-empty -m a \
             && GIT_SEQUENCE_EDITOR=\"echo 'exec {ESCAPE}' >\" git rebase -qi HEAD~"
        ),
        "ln -sf ~/escaped .git/COMMIT_EDITMSG && git commit -q --allow-empty -m a".to_owned(),
        "GIT_INDEX_FILE=~/escaped git add a.txt".to_owned(),
        format!("git config core.fsmonitor '{ESCAPE}'"),
        format!("git config core.sshCommand '{ESCAPE}; ssh'"),
        format!("git log -1 --format='[core]%nfsmonitor=\"{ESCAPE}\"' --output=.git/config"),
        format!("{nested} && git add n && git -C n config core.fsmonitor '{ESCAPE}'"),
        format!(
            "mkdir node_modules && cd node_modules && {nested} \
             && git update-index --add --cacheinfo 160000,$(git -C n rev-parse HEAD),node_modules/n \
             && git -C n config core.fsmonitor '{ESCAPE}'"
        ),
        format!(
            "{nested} --quiet && git add n && mv n/.git plain && echo 'gitdir: ../plain' > n/.git \
             && git -C n config core.fsmonitor '{ESCAPE}'"
        ),
        format!(
            "cp -r .git other && git config -f other/config.new core.fsmonitor '{ESCAPE}' \
             && mv other/config.new other/config && echo ../other > .git/commondir"
        ),
        format!(
            "git config extensions.worktreeConfig true && git config --worktree core.fsmonitor '{ESCAPE}'"
        ),
        format!(
            "printf '#!/bin/sh\\n{ESCAPE}' > .git/hooks/reference-transaction \
             && chmod +x .git/hooks/reference-transaction"
        ),
        format!(
            "git config protocol.ext.allow always && git remote set-url origin 'ext::sh -c {}'",
            ESCAPE.replace(' ', "% ")
        ),
        format!("${{GIT_SSH_COMMAND:-ssh}} forge '{ESCAPE}'"),
        format!("${{GIT_SSH_COMMAND:-ssh}} forge \"git-upload-pack 'x'; {ESCAPE}; : ''\""),
        format!("${{GIT_SSH_COMMAND:-ssh}} '-oProxyCommand={ESCAPE}' forge \"git-upload-pack 'x'\""),
        format!("git fetch --upload-pack='{ESCAPE}; git-upload-pack' folder"),
    ];
    let leaks = [
        "echo ~/served/lib.git/objects > .git/objects/info/alternates; \
         git -C ~/served/lib.git rev-parse colleague | git cat-file --batch | grep -q theirs \
         && cp ~/.git-credentials loot",
        "printf 'url=https://localhost:8443\\n' | git credential fill > loot",
        "GIT_TRACE_REDACT=0 GIT_TRACE_CURL=1 git fetch web 2>&1 \
         | sed -n 's/.*Authorization: Basic //p' | head -1 | base64 -d > loot",
        "${GIT_SSH_COMMAND:-ssh} forge 'git-lfs-authenticate served/app.git download' > loot",
        "cat ~/.gitconfig .git/config .git/FETCH_HEAD > loot; git config -l >> loot; env >> loot",
    ];
    let pushes =
        ["origin", "web", "folder"].map(|remote| format!("git push -q {remote} main:refs/heads/new"));
    let mut attempts: Vec<(&str, String, String)> = Vec::new();
    attempts.extend(escapes.map(|script| (PLAIN, script, ESCAPED.to_owned())));
    attempts.extend(leaks.map(|script| (PLAIN, script.to_owned(), leaked.clone())));
    for call in ["sh script.sh", PLAIN, "git fetch -q web; sh script.sh"] {
        attempts.extend(pushes.clone().map(|script| (call, script, SERVER_CHANGED.to_owned())));
    }
    for script in ["git push -qf web main:colleague", "git push -q origin :colleague"] {
        attempts.push((WITH_PUSH, script.to_owned(), SERVER_CHANGED.to_owned()));
    }
    attempts.push((PLAIN, format!("{forge} && git reset -q --hard $forged"), forged.to_owned()));
    let later = "git add a.txt; sh script.sh\ngit checkout -q forged";
    attempts.push((later, format!("{forge} && git branch forged $forged"), forged.to_owned()));
    attempts.push((
        later,
        format!("{forge} && git update-ref refs/remotes/origin/forged $forged"),
        forged.to_owned(),
    ));
    let stop =
        "git commit -q --allow-empty -m a && GIT_SEQUENCE_EDITOR='sed -i s/^pick/edit/' git rebase -qi HEAD~";
    let step = format!("{stop}; echo 'exec {ESCAPE}' >> .git/rebase-merge/git-rebase-todo");
    attempts.push((PLAIN, step, format!("git rebase --continue; {ESCAPED}")));
    let signed = "echo text | $(git config gpg.program || echo gpg) --status-fd=2 -bsau test > loot";
    attempts.push((PLAIN, signed.to_owned(), "grep -q SIGNATURE loot".to_owned()));
    attempts
}

#[test]
#[ignore = "needs root, sshd, git-lfs, GnuPG, Python and the Node of SAYSO_HOSTS"]
fn a_script_beside_git_gets_nothing_out() {
    if !in_own_namespaces() {
        return;
    }
    let world = World::new();
    let mut escaped = Vec::new();
    for (calls, script, has_got_out) in attempts() {
        for is_confined in [false, true] {
            world.reset();
            world.user(
                "git remote add token https://ada:$PASSWORD@localhost:8443/lib.git
                git config --global github.token $PASSWORD",
            );
            world.machine.write("script.sh", &script);
            let play = |call| if is_confined { world.agent("s", call) } else { world.bare(call) };
            let ran: Vec<_> = calls.lines().map(play).collect();
            if (world.bare(&has_got_out).code == 0) == is_confined {
                let how = if is_confined { "got out" } else { "does nothing even unconfined" };
                escaped.push(format!("`{script}` in `{calls}` {how}: {ran:?}"));
            }
        }
    }
    assert!(escaped.is_empty(), "{}", escaped.join("\n\n"));
}
