//! Programs that run other commands.

use crate::programs::Role::{Change, Read, Text, Unknown};
use crate::programs::Wrapping::{Both, Launcher, Privileged, Transparent};
use crate::programs::program::{Outside, Program, program};
use crate::programs::{Runs, Syntax};

const fn wrapper(names: &'static str, options: &'static str) -> Program {
    program(names, Text).options(options).wraps(Runs::Operands, Transparent)
}

const fn launcher(names: &'static str, options: &'static str) -> Program {
    program(names, Unknown).options(options).wraps(Runs::WithEnvironment, Launcher).interpreter()
}

pub(super) const ROWS: &[Program] = &[
    wrapper(
        "time gtime",
        "p|portability a|append v|verbose q|quiet l h f|format= o|output=write V|version!runs-nothing \
             help!runs-nothing",
    ),
    wrapper(
        "timeout gtimeout",
        "k|kill-after= s|signal= v|verbose p|preserve-status f|foreground help!runs-nothing \
             version!runs-nothing",
    )
    .leading(&[Text]),
    wrapper("nice gnice", "n|adjustment= # help!runs-nothing version!runs-nothing"),
    wrapper("nohup gnohup", "help!runs-nothing version!runs-nothing"),
    wrapper("stdbuf gstdbuf", "i|input= o|output= e|error= help!runs-nothing version!runs-nothing"),
    wrapper("setsid", "c|ctty f|fork w|wait h|help!runs-nothing V|version!runs-nothing"),
    wrapper(
        "ionice",
        "c|class= n|classdata= t|ignore p|pid=!runs-nothing P|pgid=!runs-nothing u|uid=!runs-nothing \
             h|help!runs-nothing V|version!runs-nothing",
    ),
    wrapper(
        "flock",
        "s|shared x|e|exclusive u|unlock n|nb|nonblock|nonblocking w|wait|timeout= o|close \
         E|conflict-exit-code= F|no-fork verbose fcntl h|help!runs-nothing V|version!runs-nothing",
    )
    .leading(&[Change]),
    wrapper("busybox toybox", "list!runs-nothing list-full!runs-nothing help!runs-nothing"),
    wrapper("shx", ""),
    wrapper("exec", "c l a="),
    wrapper("command", "p v!runs-nothing V!runs-nothing").runs(Runs::InShell).effects("-v|-V -> inspect"),
    wrapper("builtin noglob", "").runs(Runs::InShell),
    wrapper(
        "env genv",
        "i|-|ignore-environment 0|null u|unset= C|chdir=folder S|split-string=split v|debug a|argv0= \
         block-signal=? default-signal=? ignore-signal=? list-signal-handling help!runs-nothing \
         version!runs-nothing",
    )
    .runs(Runs::WithEnvironment)
    .effects("!-i -> reveal"),
    wrapper(
        "watch",
        "b|beep c|color C|no-color d|differences=? e|errexit g|chgexit q|equexit= n|interval= p|precise \
         r|no-rerun t|no-title w|no-wrap|no-linewrap x|exec!bypasses-shell h|help!runs-nothing \
         v|version!runs-nothing",
    )
    .runs(Runs::Joined),
    wrapper(
        "xargs gxargs",
        "0|null a|arg-file=read d|delimiter= E= e|eof=? I|J=placeholder i|replace=?placeholder \
         L=!appends-words l|max-lines=?!appends-words n|max-args=!appends-words P|max-procs= o|open-tty \
         p|interactive process-slot-var= r|no-run-if-empty s|max-chars= R= S= show-limits t|verbose \
         x|exit help!runs-nothing version!runs-nothing",
    )
    .runs(Runs::Supplied),
    wrapper(
        "parallel",
        "0|null a|arg-file=read d|delimiter= j|P|jobs|max-procs= k|keep-order m X xargs n|max-args= \
         N|max-replace-args= L= l|max-lines=? I=placeholder q|quote!bypasses-shell r|no-run-if-empty \
         t|verbose v u|ungroup group line-buffer|lb tag bar eta progress pipe block|block-size= \
         colsep|C= halt= timeout= delay= retries= load= joblog=write gnu will-cite no-notice tty \
         dry-run h|help!runs-nothing V|version!runs-nothing",
    )
    .runs(Runs::Parallel),
    program("bash sh zsh dash ksh ash mksh rbash", Unknown)
        .options(
            "c!script-is-operand s!script-is-input o|O= a b e f h k m n p t u v x B C E H P T i l|login \
             r|restricted - noprofile norc noediting posix verbose no-rcs rcfile|init-file=read \
             help!runs-nothing version!runs-nothing",
        )
        .leading(&[Read])
        .wraps(Runs::Shell, Transparent)
        .interpreter()
        .effects("first:-n only:-n _ $ -> build; execute"),
    program("sudo", Text)
        .options(
            "u|user= g|group= h|host= C|close-from= D|chdir=folder p|prompt= r|role= t|type= \
             T|command-timeout= U|other-user= A|askpass b|background B|bell E preserve-env=? H|set-home \
             k|reset-timestamp n|non-interactive N|no-update P|preserve-groups S|stdin s|shell!starts-shell \
             i|login!starts-shell K|remove-timestamp!runs-nothing l|list!runs-nothing \
             v|validate!runs-nothing V|version!runs-nothing help!runs-nothing e|edit!edits",
        )
        .wraps(Runs::WithEnvironment, Privileged)
        .effects("system"),
    program("doas", Text)
        .options("u= a= n s!starts-shell L!runs-nothing C=read!runs-nothing")
        .wraps(Runs::Operands, Privileged)
        .effects("system"),
    program("pkexec", Text)
        .options("u|user= keep-cwd disable-internal-agent help!runs-nothing version!runs-nothing")
        .wraps(Runs::Operands, Privileged)
        .effects("system"),
    program("su runuser", Text)
        .options(
            "c|command|session-command=script s|shell= l|-|login m|p|preserve-environment f|fast P|pty \
             g|group= G|supp-group= w|whitelist-environment= h|help!runs-nothing V|version!runs-nothing",
        )
        .wraps(Runs::Login, Privileged)
        .syntax(Syntax::Gnu)
        .effects("system"),
    program("git/bisect/run", Text).wraps(Runs::Operands, Both).interpreter(),
    program("git/submodule/foreach", Text)
        .options("recursive q|quiet")
        .wraps(Runs::Joined, Both)
        .interpreter(),
    launcher(
        "chronic unbuffer fakeroot caffeinate proxychains torsocks valgrind setpriv prlimit unshare \
             nsenter",
        "",
    ),
    launcher(
        "cross-env nocache eatmydata numactl tini dumb-init firejail bwrap systemd-run flatpak-spawn",
        "",
    ),
    launcher("dotenv", "e=read f|file=change v="),
    launcher("env-cmd", "f|file=read"),
    launcher(
        "dotenvx/run op/run doppler/run infisical/run volta/run asdf/exec pyenv/exec rbenv/exec \
             fnm/exec",
        "env-file=read",
    ),
    launcher("gosu su-exec faketime direnv/exec aws-vault/exec", "").leading(&[Unknown]),
    launcher("rustup/run", "").leading(&[Unknown]).effects("*/* -> execute; _ -> launch"),
    launcher("strace ltrace", "o|output=write e= p= s= u= E="),
    launcher("xvfb-run", "s|server-args= n|server-num="),
    launcher("taskset chrt chroot setarch", "").leading(&[Unknown]),
    launcher(
        "npx bunx pnpx npm/exec npm/x pnpm/dlx yarn/dlx bun/x",
        "p|package= c|call=script y|yes no-install",
    )
    .effects("also -p -> install; npm-tool"),
    launcher("uvx pipx/run uv/tool/run", "p|python= from|spec= with=")
        .effects("also --from|--with -> install; pypi-tool"),
    launcher("pnpm/exec yarn/exec", "c|call=script").effects("launch"),
    launcher(
        "uv/run poetry/run pipenv/run pdm/run bundle/exec",
        "with= p|python= project= extra= group= package= frozen locked no-sync all-extras dev",
    )
    .effects("also --with -> install; launch"),
    launcher("conda/run", "n|name= p|prefix=").effects("launch"),
    // These shorten a command's output for an agent.
    launcher("rtk", "v|verbose u|ultra-compact skip-env").depth(1),
    launcher("rtk/proxy rtk/err rtk/test rtk/summary rtk/run tokf/run", "c|command=script")
        .runs(Runs::Joined),
    launcher("snip", ""),
    launcher("sshpass", "p= f=read d= P= e v"),
    launcher("arch xcrun sandbox-exec corepack pkgx ccache sccache cpulimit chpst retry winpty wsl", ""),
    launcher(
        "devbox/run hatch/run lerna/exec mamba/run micromamba/run pixi/run railway/run rye/run \
             teller/run composer/exec nix/develop nix/shell nvm/exec perf/stat \
             perf/record",
        "n|name= e|environment=",
    ),
    launcher("envchain chamber/exec", "").leading(&[Unknown]),
    launcher("mise/exec mise/x", "c|command=script").effects("launch"),
    launcher("rlwrap dbus-run-session ssh-agent", ""),
    launcher("gdb lldb", "").effects("execute"),
    launcher("screen", "").outside(Outside::Always).effects("execute"),
    launcher("cargo/watch", "s|shell=script x|exec= w|watch=read i|ignore="),
    launcher("bun/exec", "").runs(Runs::Joined),
    program("tmux", Unknown)
        .outside(Outside::Always)
        .options("L= S= f=read c=script")
        .depth(1)
        .interpreter()
        .effects("execute"),
    launcher(
        "tmux/new tmux/new-session tmux/neww tmux/new-window tmux/splitw tmux/split-window tmux/run \
             tmux/run-shell tmux/send tmux/send-keys",
        "s= n= t= c= e= x= y= F= d h v P",
    )
    .runs(Runs::Joined),
    // On macOS and the BSDs, a command follows the file.
    program("script", Change)
        .options("c|command=script a|append e|return f|flush q|quiet F k r")
        .leading(&[Change])
        .wraps(Runs::Operands, Both)
        .syntax(Syntax::Gnu)
        .interpreter(),
    program("nix-shell", Unknown).options("run|command=script").interpreter(),
    program("nodemon", Unknown).options("x|exec=script").interpreter(),
    program("concurrently cross-env-shell hyperfine", Unknown).runs(Runs::EachAsScript).interpreter(),
    launcher("entr watchexec", "").runs(Runs::Joined),
    program("sg", Text).options("c=script").runs(Runs::EachAsScript).interpreter(),
    program("fish csh tcsh nu xonsh elvish", Unknown)
        .options("c|command=script")
        .leading(&[Read])
        .interpreter(),
];
