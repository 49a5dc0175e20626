//! Git.

use crate::model::access::Direction;
use crate::programs::Role::*;
use crate::programs::program::{BSD, Descends, FileUse, Program, Quirk, WorkingFolder, program};

const REVISION_OR_READ: crate::programs::Role = Maybe(Direction::Read);
const REVISION_OR_CHANGE: crate::programs::Role = Maybe(Direction::Both);
const FETCHING: &str = "\
    upload-pack=script depth= f|force p|prune r|rebase no-rebase ff-only autostash all t|tags no-tags \
    unshallow q|quiet v|verbose";

/// The options of every command that walks revisions or shows a diff.
macro_rules! revisions_and_diffs {
    () => {
        "\
    output=write O=read L=line-range n|max-count= skip= S= G= I|ignore-matching-lines= l= grep= \
    grep-reflog= author= committer= since|after= since-as-filter= until|before= format=? pretty=? date= \
    encoding= diff-filter= diff-merges= diff-algorithm= anchored= find-object= glob= exclude= \
    decorate-refs= decorate-refs-exclude= src-prefix= dst-prefix= line-prefix= word-diff-regex= \
    color-moved-ws= ws-error-highlight= inter-hunk-context= stat-width= stat-count= \
    rotate-to=read skip-to=read \
    U|unified=? M|find-renames=? C|find-copies=? B|break-rewrites=? X|dirstat=? ext-diff no-ext-diff \
    textconv no-textconv p|u|patch s|no-patch stat numstat shortstat summary raw name-only name-status \
    check cached staged merge-base no-index exit-code q|quiet color no-color color-words color-moved \
    word-diff w|ignore-all-space b|ignore-space-change W|function-context a|text R z r t m c cc binary \
    relative no-renames no-prefix oneline graph decorate no-decorate abbrev abbrev-commit all branches \
    tags remotes not follow reverse merges no-merges first-parent ancestry-path full-history left-right \
    cherry-pick topo-order date-order no-walk g|walk-reflogs count parents source all-match invert-grep \
    pickaxe-regex i|regexp-ignore-case E|extended-regexp F|fixed-strings P|perl-regexp show-signature \
    no-commit-id root #"
    };
}

const fn group(names: &'static str) -> Program {
    program(names, REVISION_OR_CHANGE).options("f|force q|quiet").depth(2).mutates()
}

const fn merging(names: &'static str, options: &'static str) -> Program {
    program(names, Text)
        .options(options)
        .working_folder(WorkingFolder::Changed)
        .mutates()
        .effects("--skip -> discard; record")
}

pub(super) const ROWS: &[Program] = &[
    // Each subcommand that takes `--ext-diff` or `--template` has other options that a computed word leaves open.
    program("git", REVISION_OR_CHANGE)
        .descends(Descends::Git)
        .git()
        .options(
            "C=folder!harmless c=config config-env=config git-dir=change work-tree=folder namespace= \
             exec-path=? attr-source= P|no-pager!harmless p|paginate no-optional-locks!harmless \
             literal-pathspecs!harmless no-replace-objects!harmless no-advice!harmless bare",
        )
        .depth(1)
        .mutates()
        .effects(
            "also global:--git-dir|--work-tree|--exec-path|--ext-diff|--template -> unsure;
            cherry|show-branch|verify-commit|verify-tag|check-attr|check-ref-format|patch-id -> inspect;
            !-l var -> inspect;
            !--lost-found fsck -> inspect;
            only:--short|-q|--quiet symbolic-ref _ $ -> inspect;
            sparse-checkout list -> inspect;
            only:-q|--quiet|-b|--initial-branch init -> record;
            write-tree|commit-tree|mktree|merge-tree -> record;
            only: read-tree HEAD $ -> record;
            checkout-index|read-tree|update-ref|prune|replace -> discard;
            --prune gc -> discard;
            filter-branch|filter-repo -> destroy;
            credential* -> reveal;
            send-email|send-pack -> publish;
            subtree|svn|lfs push|dcommit -> publish",
        ),
    program(
        "git/log git/show git/diff git/whatchanged git/rev-list git/diff-tree \
             git/range-diff git/diff-files git/diff-index",
        REVISION_OR_READ,
    )
    .options(revisions_and_diffs!())
    .reads_in_passes()
    .effects("inspect"),
    program("git/shortlog", REVISION_OR_READ)
        .options(concat!("n|numbered s|summary e|email c|committer ", revisions_and_diffs!()))
        .reads_in_passes()
        .effects("inspect"),
    program("git/status", REVISION_OR_READ)
        .file_use(FileUse::Listed)
        .options("v|verbose!shows-content s|short b|branch porcelain ignored u z")
        .effects("inspect"),
    program("git/ls-files git/ls-tree git/check-ignore", REVISION_OR_READ)
        .file_use(FileUse::Listed)
        .options(
            "x|exclude= X|exclude-from=read exclude-per-directory=read format= exclude-standard name-only \
             cached others modified ignored c d i m o r s t u v z",
        )
        .effects("inspect"),
    program("git/cat-file", REVISION_OR_READ).options("e p s t z").effects("inspect"),
    program("git/hash-object", REVISION_OR_READ)
        .options("t= w stdin")
        .effects("--stdin-paths -> unsure; -w -> record; inspect"),
    program("git/blame git/annotate", REVISION_OR_READ)
        .options(
            "L= S=read output=write O=read ignore-rev= date= p|porcelain line-porcelain e f l n s t w C=? \
             M=? contents=read ignore-revs-file=read",
        )
        .effects("inspect"),
    program(
        "git/rev-parse git/merge-base git/describe git/name-rev git/show-ref git/for-each-ref \
             git/count-objects git/version",
        Text,
    )
    .effects("inspect"),
    program("git/ls-remote", Url)
        .quirk(Quirk::TakesRepository)
        .options("upload-pack|exec=script")
        .effects("... *:* -> unsure; query"),
    program("git/grep", REVISION_OR_READ)
        .options(
            "e=!gives-pattern f=read!gives-pattern A|after-context= B|before-context= C|context= \
             m|max-count= max-depth= threads= cached no-index untracked recurse-submodules v|invert-match \
             i|ignore-case w|word-regexp a|text I r|recursive E|extended-regexp G|basic-regexp \
             F|fixed-strings P|perl-regexp n|line-number h H l|files-with-matches|name-only \
             L|files-without-match z|null o|only-matching c|count p|show-function W|function-context \
             q|quiet color no-color heading break column full-name and or not all-match # \
             O|open-files-in-pager=?script",
        )
        .leading(&[Pattern])
        .effects("inspect"),
    program("git/add git/stage", Search)
        .options("f|force A|all u|update pathspec-from-file=read p|patch n|dry-run v|verbose N|intent-to-add")
        .mutates()
        .effects("!-e|--edit -> record"),
    program("git/commit", Search)
        .options(
            "m|message= F|file=read t|template=read C|reuse-message= c|reedit-message= author= date= fixup= \
             squash= trailer= cleanup= S|gpg-sign=? a|all amend n|no-verify q|quiet v|verbose s|signoff \
             e|edit no-edit p|patch o|only i|include allow-empty allow-empty-message no-gpg-sign \
             reset-author dry-run",
        )
        .mutates()
        .effects("record"),
    program("git/notes", Text).options("m|message= F|file=read f|force ref=").mutates().effects(
        "-f -> discard; remove|prune -> discard;
            $ -> inspect; list|show -> inspect; add|append -> record",
    ),
    program("git/tag", Text)
        .options(
            "m|message= F|file=read u= d|delete f|force a|annotate l|list s|sign n=? sort= format= \
             points-at= contains=",
        )
        .mutates()
        .effects(
            "-d|-f -> discard;
            only:-l|-n|--sort|--format|--points-at|--contains|--merged|--no-merged $ -> inspect;
            -l|-n|--points-at|--contains only:-l|-n|--sort|--format|--points-at|--contains -> inspect;
            record",
        ),
    program("git/branch", Text)
        .options(
            "d|delete D m|move M c|copy C f|force a|all r|remotes l|list!only-reads show-current!only-reads \
             v|verbose q|quiet t|track u|set-upstream-to= unset-upstream sort= format= points-at= contains \
             no-contains merged no-merged",
        )
        .compounds(&[("D", "df"), ("M", "mf"), ("C", "cf")])
        .destructive()
        .effects(
            "-f -> discard;
            -d -r -> discard;
            -d|-m|-c|-u|-t|--unset-upstream -> record;
            --edit-description|--no-list|--no-points-at -> unsure;
            $ -> inspect;
            -l|--contains|--no-contains|--merged|--no-merged|--points-at -> inspect;
            record",
        ),
    merging(
        "git/merge",
        "m|message= F|file=read s|strategy= X= no-ff ff-only squash no-edit no-commit n q|quiet abort \
        continue",
    ),
    merging(
        "git/cherry-pick git/revert",
        "m|mainline= strategy= X= s|signoff no-edit n|no-commit x abort continue",
    ),
    program("git/rebase", Text)
        .options(
            "x|exec=script onto= s|strategy= X= i|interactive abort continue skip autosquash autostash root \
             q|quiet",
        )
        .working_folder(WorkingFolder::Changed)
        .destructive()
        .effects("--skip -> discard; record"),
    program("git/fetch", Text).quirk(Quirk::TakesRepository).options(FETCHING).mutates().effects(
        "also *:*|/*|.* -> unsure;
            -f|-P|--prune-tags|-u|--update-head-ok|--refmap -> query discard;
            _ +*:refs/remotes/* $ -> query;
            ... +*:* -> query discard;
            -p _ ... *:* -> query discard;
            query",
    ),
    program("git/pull", Text)
        .quirk(Quirk::TakesRepository)
        .options(FETCHING)
        .working_folder(WorkingFolder::Changed)
        .mutates()
        .effects("also *:*|/*|.* -> unsure; -f -> query discard; ... +* -> query discard; query record"),
    program("git/push", Text)
        .options(
            "f|force force-with-lease=? force-if-includes d|delete u|set-upstream n|dry-run all mirror tags \
             prune no-verify o|push-option= repo= receive-pack|exec=script follow-tags atomic porcelain \
             progress q|quiet v|verbose",
        )
        .destructive()
        .option_prefixes(&[('+', "force"), (':', "delete")])
        .effects("-f|--force-with-lease|--mirror|--prune|-d -> publish destroy; publish"),
    program("git/clone", Fill)
        .quirk(Quirk::TakesRepository)
        .options(
            "b|branch= depth= o|origin= c|config=config u|upload-pack=script filter= reference=search \
             template=search q|quiet bare mirror n|no-checkout single-branch sparse \
             recursive|recurse-submodules",
        )
        .leading(&[Url])
        .working_folder(WorkingFolder::Filled)
        .effects("install"),
    program("git/checkout", REVISION_OR_CHANGE)
        .options("b=!leaves-folder B= orphan= f|force q|quiet t|track d|detach p|patch ours theirs")
        .working_folder(WorkingFolder::Changed)
        .mutates()
        .effects(
            "-f|-B|-p|-m|--merge|--ours|--theirs|--conflict|--pathspec-from-file -> discard;
            -- -> discard;
            -b|--orphan -> record;
            @several -> discard;
            _ _ -> discard;
            @file -> discard;
            record",
        ),
    program("git/switch", Text)
        .options("c|create=!leaves-folder C|force-create= f|force|discard-changes q|quiet t|track d|detach")
        .working_folder(WorkingFolder::Changed)
        .mutates()
        .effects("-f|-C -> discard; record"),
    program("git/restore", ChangeAll)
        .options("s|source= S|staged W|worktree p|patch q|quiet ours theirs")
        .destructive()
        .effects("-S only:-S|-q -> record; discard"),
    program("git/reset", REVISION_OR_READ)
        .file_use(FileUse::Listed)
        .options(
            "hard!changes-folder soft mixed merge!changes-folder keep!changes-folder q|quiet \
             p|patch!shows-content",
        )
        .destructive()
        .effects("--hard|--merge|--keep -> discard; record"),
    program("git/clean", ChangeAll)
        .options("f|force n|dry-run!leaves-folder e|exclude= d x X q|quiet i|interactive")
        .working_folder(WorkingFolder::Changed)
        .destructive()
        .effects("-n only:-n|-f|-d|-x|-X|-q|-e -> inspect; discard"),
    program("git/rm", Remove)
        .options("f|force r cached!leaves-files q|quiet n|dry-run ignore-unmatch")
        .destructive()
        .effects("-f -> discard; --cached only:--cached|-r|-q|--ignore-unmatch -> record; edit"),
    program("git/mv", Move)
        .options("f|force k n|dry-run v|verbose")
        .last(Destination)
        .effects("-f -> discard; edit"),
    program("git/apply git/am", Read)
        .options("directory=fill p= C= check stat cached index 3|3way R|reverse v|verbose")
        .mutates()
        .effects(
            "--check|--stat only:--check|--stat|-v|-R|-p|--cached -> inspect;
            --abort -> record;
            --skip|-R -> discard;
            edit unsure",
        ),
    program("git/archive", REVISION_OR_READ)
        .options("o|output=write format= prefix= exec=script")
        .mutates()
        .effects("only:-o|--format|--prefix -> inspect"),
    program("git/format-patch", REVISION_OR_READ)
        .options("o|output=write format=? stdout #")
        .mutates()
        .effects("--stdout only:--stdout|-# -> inspect; only:-o|-# -> edit"),
    program("git/config", Text)
        .options("f|file=change global local system get get-all get-regexp unset l|list")
        // The user's own settings may hold a token, so a whole list of them is not vouched for.
        // Its options end at the first operand.
        .dialects(BSD)
        .interpreter()
        .effects(
            "also ... ~*token*|*pass*|*secret*|*apikey*|*api-key*|*extraheader*|credential* -> reveal;
            -l !--local|--name-only -> unsure;
            !--local|--name-only list -> unsure;
            --get-regexp|--get-urlmatch !--local|--name-only -> unsure;
            --get*|-l only:--get*|-l|--global|--local|--system|--show-*|--name-only|--bool -> inspect;
            only:--global|--local|--system|--show-*|--all get|list -> inspect;
            only:--global|--local|--system|--show-*|--bool *.* $ -> inspect;
            only:--local user.name|user.email|commit.gpgsign _ $ -> record;
            --global|--system -> system",
        ),
    program("git/difftool git/mergetool", REVISION_OR_READ).options("x|extcmd=script t|tool=").interpreter(),
    program("git/filter-branch", Text)
        .options(
            "tree-filter=script index-filter=script env-filter=script msg-filter=script \
             commit-filter=script",
        )
        .destructive(),
    program("git/stash/drop git/stash/clear git/reflog/expire git/reflog/delete git/reflog/drop", Text)
        .destructive()
        .effects("discard"),
    program("git/update-ref git/gc git/prune", Text).destructive(),
    program("git/worktree/remove", REVISION_OR_CHANGE)
        .options("f|force")
        .destructive()
        .effects("-f -> discard; record edit"),
    program("git/stash", REVISION_OR_CHANGE)
        .options("m|message= u|include-untracked a|all k|keep-index p|patch q|quiet")
        .depth(2)
        .working_folder(WorkingFolder::Changed)
        .mutates()
        .effects("record"),
    program("git/stash/show", REVISION_OR_READ)
        .options(concat!("u|include-untracked only-untracked ", revisions_and_diffs!()))
        .reads_in_passes()
        .effects("inspect"),
    program("git/stash/list git/reflog/show", REVISION_OR_READ)
        .options(revisions_and_diffs!())
        .reads_in_passes()
        .effects("inspect"),
    program("git/worktree/list", Text).effects("inspect"),
    group("git/worktree/add").options("b= B= f|force detach q|quiet"),
    group("git/worktree").effects("-f|-B -> discard; add|move -> record edit; prune|lock|unlock -> record"),
    group("git/submodule/add").options("b|branch= f|force q|quiet"),
    group("git/submodule/update").options("init recursive f|force q|quiet"),
    group("git/submodule").effects(
        "$ -> inspect; status|summary -> inspect; deinit -> discard;
        -f -> install discard; add|init|update|sync -> install",
    ),
    group("git/bisect").effects("log -> inspect; start|good|bad|old|new|skip|reset -> record"),
    group("git/lfs").effects(
        "ls-files|status|version -> inspect; prune|migrate -> discard;
    -p|--prune fetch -> query discard; fetch -> query",
    ),
    program("git/remote", Text).depth(2).mutates().effects(
        "$ -> inspect; get-url -> inspect; remove|rm -> discard;
        show ... *:* -> unsure; show|update -> query",
    ),
    program("git/reflog", Text)
        .options("n= date= format=? all oneline #")
        .depth(2)
        .mutates()
        .effects("write -> unsure; only:-n|--date|--format|--all|--oneline|-# -> inspect"),
];
