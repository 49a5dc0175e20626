//! Git and the GitHub command line.

use crate::access::Direction;
use crate::programs::Role::*;
use crate::programs::program::{Here, Program, program};

const REVISION_OR_READ: crate::programs::Role = Maybe(Direction::Read);
const REVISION_OR_CHANGE: crate::programs::Role = Maybe(Direction::Both);
const FETCHING: &str = "upload-pack=script depth= f|force p|prune r|rebase";

pub(super) const ROWS: &[Program] = &[
    program("git", REVISION_OR_CHANGE)
        .options(
            "C=folder!harmless c=config config-env=config git-dir=change work-tree=folder namespace= exec-path=? \
             attr-source= P|no-pager!harmless p|paginate no-optional-locks!harmless literal-pathspecs!harmless \
             no-replace-objects!harmless no-advice!harmless bare",
        )
        .depth(1)
        .mutates(),
    program("git/log git/show git/diff git/whatchanged git/shortlog git/rev-list git/diff-tree git/range-diff", REVISION_OR_READ)
        .options(
            "output=write O=read n|max-count= skip= S= G= L= I= grep= author= committer= since|after= until|before= \
             format=? pretty=? date= diff-filter= glob= exclude= ext-diff #",
        ),
    program("git/status git/ls-files git/ls-tree git/cat-file git/check-ignore git/hash-object", REVISION_OR_READ)
        .options("x|exclude= X|exclude-from=read format="),
    program("git/blame git/annotate", REVISION_OR_READ).options("L= S=read contents=read ignore-revs-file=read"),
    program("git/rev-parse git/merge-base git/describe git/name-rev git/show-ref git/for-each-ref git/count-objects git/version", Text),
    program("git/ls-remote", Url).options("u|upload-pack|exec=script"),
    program("git/grep", REVISION_OR_READ)
        .options("e=!gives f=read!gives A= B= C= m= O|open-files-in-pager=?script")
        .leading(&[Pattern]),
    program("git/add git/stage", Search).options("f|force A|all u|update pathspec-from-file=read").mutates(),
    program("git/commit", Search)
        .options(
            "m|message= F|file=read t|template=read C|reuse-message= c|reedit-message= author= date= fixup= squash= \
             trailer= cleanup= S|gpg-sign=? a|all amend n|no-verify",
        )
        .mutates(),
    program("git/tag git/notes", Text).options("m|message= F|file=read u= d|delete f|force a|annotate").mutates(),
    program("git/branch", Text)
        .options("d|delete D m|move M c|copy C f|force a|all r|remotes l|list!reads show-current!reads")
        .compounds(&[("D", "df"), ("M", "mf"), ("C", "cf")])
        .destructive(),
    program("git/merge git/cherry-pick git/revert", Text).options("m|message= F|file=read s|strategy= X=").here(Here::Changes).mutates(),
    program("git/rebase", Text).options("x|exec=script onto= s|strategy= X= i|interactive").here(Here::Changes).destructive(),
    program("git/fetch", Text).options(FETCHING).mutates(),
    program("git/pull", Text).options(FETCHING).here(Here::Changes).mutates(),
    program("git/push", Text)
        .options(
            "f|force force-with-lease=? force-if-includes d|delete u|set-upstream n|dry-run all mirror tags prune \
             no-verify o|push-option= repo= receive-pack|exec=script",
        )
        .destructive(),
    program("git/clone", Fill)
        .options("b|branch= depth= o|origin= c|config=config u|upload-pack=script filter= reference=search template=search")
        .leading(&[Url])
        .here(Here::Fills),
    program("git/checkout", REVISION_OR_CHANGE).options("b=!spares B= orphan= f|force").here(Here::Changes).mutates(),
    program("git/switch", Text).options("c|create=!spares C|force-create= f|force|discard-changes").here(Here::Changes).mutates(),
    program("git/restore", ChangeAll).options("s|source= S|staged W|worktree").destructive(),
    program("git/reset", REVISION_OR_READ).options("hard!changes soft mixed merge!changes keep!changes q|quiet").destructive(),
    program("git/clean", ChangeAll).options("f|force n|dry-run!spares e|exclude= d x").here(Here::Changes).destructive(),
    program("git/rm", Remove).options("f|force r cached").destructive(),
    program("git/mv", Move).options("f|force").last(Destination),
    program("git/apply git/am", Read).options("directory=fill p= C=").mutates(),
    program("git/archive git/format-patch", REVISION_OR_READ).options("o|output=write format= prefix= exec=script").mutates(),
    program("git/config", Text).options("f|file=change").interpreter(),
    program("git/difftool git/mergetool", REVISION_OR_READ).options("x|extcmd=script t|tool=").interpreter(),
    program("git/filter-branch", Text)
        .options("tree-filter=script index-filter=script env-filter=script msg-filter=script commit-filter=script")
        .destructive(),
    program("git/update-ref git/gc git/prune git/stash/drop git/stash/clear git/reflog/expire git/reflog/delete", Text).destructive(),
    program("git/worktree/remove", REVISION_OR_CHANGE).options("f|force").destructive(),
    program("git/stash", REVISION_OR_CHANGE).options("m|message=").depth(2).here(Here::Changes).mutates(),
    program("git/stash/list git/stash/show git/worktree/list git/reflog/show", Text),
    program("git/worktree git/submodule git/bisect git/lfs", REVISION_OR_CHANGE).options("b= B=").depth(2).mutates(),
    program("git/remote git/reflog", Text).depth(2).mutates(),
    program("gh", REVISION_OR_READ)
        .options(
            "R|repo= t|title|template= b|body= F|body-file=read q|jq= json= m|message|milestone= l|label= B|base= \
             H|head= S|search= notes= notes-file=read D|dir=fill O|output=write",
        )
        .depth(2)
        .shares_options(),
    program("gh/api", Text).options("X|method= f|raw-field= F|field=data H|header= input=read").depth(1).destructive(),
    program("gh/pr/merge gh/pr/close gh/repo/delete gh/release/delete gh/issue/delete gh/auth/token", Text).destructive(),
    program("gh/alias gh/extension", Text).depth(2).interpreter(),
];
