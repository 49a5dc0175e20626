//! Programs that run other commands.

use crate::programs::Role::{Change, Pattern, Read, Search, Text, Unknown};
use crate::programs::Wrapping::{Both, Launcher, Privileged, Transparent};
use crate::programs::program::{Here, Program, program};
use crate::programs::{Runs, Syntax};

const fn wrapper(names: &'static str, options: &'static str) -> Program {
    program(names, Text).options(options).wraps(Runs::Operands, Transparent)
}

const fn launcher(names: &'static str, options: &'static str) -> Program {
    program(names, Unknown).options(options).wraps(Runs::WithEnvironment, Launcher).interpreter()
}

pub(super) const ROWS: &[Program] = &[
    wrapper("time", "p|portability a|append v|verbose q|quiet l h f|format= o|output=write V|version!idle help!idle"),
    wrapper("timeout gtimeout", "k|kill-after= s|signal= v|verbose p|preserve-status f|foreground help!idle version!idle")
        .leading(&[Text]),
    wrapper("nice", "n|adjustment= # help!idle version!idle"),
    wrapper("nohup", "help!idle version!idle"),
    wrapper("stdbuf", "i|input= o|output= e|error= help!idle version!idle"),
    wrapper("setsid", "c|ctty f|fork w|wait h|help!idle V|version!idle"),
    wrapper("ionice", "c|class= n|classdata= t|ignore p|pid=!idle P|pgid=!idle u|uid=!idle h|help!idle V|version!idle"),
    wrapper(
        "flock",
        "s|shared x|e|exclusive u|unlock n|nb|nonblock|nonblocking w|wait|timeout= o|close E|conflict-exit-code= \
         F|no-fork verbose fcntl h|help!idle V|version!idle",
    )
    .leading(&[Change]),
    wrapper("busybox toybox", "list!idle list-full!idle help!idle"),
    wrapper("exec", "c l a="),
    wrapper("command", "p v!idle V!idle").runs(Runs::InShell),
    wrapper("builtin noglob", "").runs(Runs::InShell),
    wrapper(
        "env",
        "i|-|ignore-environment 0|null u|unset= C|chdir=folder S|split-string=split v|debug a|argv0= \
         block-signal=? default-signal=? ignore-signal=? list-signal-handling help!idle version!idle",
    )
    .runs(Runs::WithEnvironment),
    wrapper(
        "watch",
        "b|beep c|color C|no-color d|differences=? e|errexit g|chgexit q|equexit= n|interval= p|precise \
         r|no-rerun t|no-title w|no-wrap|no-linewrap x|exec!direct h|help!idle v|version!idle",
    )
    .runs(Runs::Joined),
    wrapper(
        "xargs gxargs",
        "0|null a|arg-file=read d|delimiter= E= e|eof=? I|J=placeholder i|replace=?placeholder L=!batches \
         l|max-lines=?!batches n|max-args=!batches P|max-procs= o|open-tty p|interactive process-slot-var= \
         r|no-run-if-empty s|max-chars= R= S= show-limits t|verbose x|exit help!idle version!idle",
    )
    .runs(Runs::Supplied),
    wrapper(
        "parallel",
        "0|null a|arg-file=read d|delimiter= j|P|jobs|max-procs= k|keep-order m X xargs n|max-args= \
         N|max-replace-args= L= l|max-lines=? I=placeholder q|quote!direct r|no-run-if-empty t|verbose v u|ungroup \
         group line-buffer|lb tag bar eta progress pipe block|block-size= colsep|C= halt= timeout= delay= retries= \
         load= joblog=write gnu will-cite no-notice tty dry-run h|help!idle V|version!idle",
    )
    .runs(Runs::Parallel),
    program("bash sh zsh dash ksh ash mksh rbash", Unknown)
        .options(
            "c!script s!input o|O= a b e f h k m n p t u v x B C E H P T i l|login r|restricted - noprofile norc \
             noediting posix verbose no-rcs rcfile|init-file=read help!idle version!idle",
        )
        .leading(&[Read])
        .wraps(Runs::Shell, Transparent)
        .interpreter(),
    program("sudo", Text)
        .options(
            "u|user= g|group= h|host= C|close-from= D|chdir=folder p|prompt= r|role= t|type= T|command-timeout= \
             U|other-user= A|askpass b|background B|bell E preserve-env=? H|set-home k|reset-timestamp \
             n|non-interactive N|no-update P|preserve-groups S|stdin s|shell!shell i|login!shell \
             K|remove-timestamp!idle l|list!idle v|validate!idle V|version!idle help!idle e|edit!edits",
        )
        .wraps(Runs::WithEnvironment, Privileged),
    program("doas", Text).options("u= a= n s!shell L!idle C=read!idle").wraps(Runs::Operands, Privileged),
    program("pkexec", Text)
        .options("u|user= keep-cwd disable-internal-agent help!idle version!idle")
        .wraps(Runs::Operands, Privileged),
    program("su runuser", Text)
        .options(
            "c|command|session-command=script s|shell= l|-|login m|p|preserve-environment f|fast P|pty g|group= \
             G|supp-group= w|whitelist-environment= h|help!idle V|version!idle",
        )
        .wraps(Runs::Login, Privileged)
        .syntax(Syntax::Gnu),
    program("find gfind", Search)
        .options(
            "exec=command ok=command execdir=command!beside okdir=command!beside delete!edits fprint=write \
             fprint0=write fls=write fprintf=write-formatted files0-from=read newer= anewer= cnewer= samefile= name= iname= \
             path|wholename= ipath|iwholename= regex= iregex= lname= ilname= regextype= type= xtype= size= perm= \
             user= group= uid= gid= links= inum= fstype= context= maxdepth= mindepth= mtime= atime= ctime= mmin= \
             amin= cmin= used= newermt= newerat= newerct= printf= D=",
        )
        .syntax(Syntax::SingleDash)
        .runs(Runs::Finder)
        .here(Here::Searches),
    program("fd fdfind", Search)
        .options(
            "x|exec=command X|exec-batch=command e|extension= t|type= E|exclude= d|max-depth= min-depth= \
             exact-depth= S|size= changed-within= changed-before= o|owner= c|color= j|threads= max-results= and= \
             format= batch-size= path-separator= ignore-file=read search-path=search base-directory=folder H|hidden \
             I|no-ignore",
        )
        .leading(&[Pattern])
        .runs(Runs::Finder)
        .here(Here::Searches),
    program("git/bisect/run", Text).wraps(Runs::Operands, Both).interpreter(),
    program("git/submodule/foreach", Text).options("recursive q|quiet").wraps(Runs::Joined, Both).interpreter(),
    launcher("chronic unbuffer fakeroot caffeinate proxychains torsocks valgrind setpriv prlimit unshare nsenter", ""),
    launcher("cross-env nocache eatmydata numactl tini dumb-init firejail bwrap systemd-run flatpak-spawn", ""),
    launcher("dotenv", "e=read f|file=change v="),
    launcher("env-cmd", "f|file=read"),
    launcher("dotenvx/run op/run doppler/run infisical/run volta/run asdf/exec pyenv/exec rbenv/exec fnm/exec", "env-file=read"),
    launcher("gosu su-exec faketime direnv/exec aws-vault/exec rustup/run", "").leading(&[Unknown]),
    launcher("strace ltrace", "o|output=write e= p= s= u= E="),
    launcher("xvfb-run", "s|server-args= n|server-num="),
    launcher("taskset chrt chroot setarch", "").leading(&[Unknown]),
    launcher("npx bunx pnpx uvx npm/exec npm/x pnpm/exec pnpm/dlx yarn/exec yarn/dlx", "p|package= c|call=script from= with="),
    launcher("uv/run poetry/run pipenv/run pdm/run bundle/exec conda/run", "with= p|python= project= n|name= extra= group="),
    launcher("mise/exec mise/x", "c|command=script"),
    program("script", Change).options("c|command=script").interpreter(),
    program("nix-shell", Unknown).options("run|command=script").interpreter(),
    program("nodemon", Unknown).options("x|exec=script").interpreter(),
    program("concurrently cross-env-shell entr hyperfine watchexec", Unknown).interpreter(),
    program("sg", Text).options("c=script").interpreter(),
    program("fish csh tcsh", Unknown).options("c|command=script").leading(&[Read]).interpreter(),
    program("mapfile readarray", Text).options("C=script c= d= n= O= s= u="),
    program("compgen complete", Text).options("C=script W= A= G= F= X= P= S= o="),
];
