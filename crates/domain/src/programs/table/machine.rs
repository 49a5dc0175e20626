//! Programs that show or change the machine and its processes.

use crate::programs::Role::{Text, Unknown};
use crate::programs::Syntax;
use crate::programs::program::{Outside, Program, program};

pub(super) const ROWS: &[Program] = &[
    program(
        "uname whoami id groups logname users who w tty uptime nproc free vm_stat sw_vers lscpu lsblk",
        Text,
    )
    .effects("inspect"),
    program("which whereis locale getconf cal uuidgen tput clear", Text).effects("inspect"),
    program("man apropos whatis", Text)
        .options(
            "P|pager=script H|html=?script C|config-file=read a|all f|whatis k|apropos w|where \
             s|S|sections=",
        )
        .effects("... */* -> unsure; only:-a|-f|-k|-w|-s -> inspect"),
    program("date", Text)
        .options(
            "d|date= f|file=read r|reference=read s|set= I|iso-8601=? R|rfc-email rfc-3339= \
             u|utc|universal debug resolution j n v= z=",
        )
        .effects("-s -> system; -j -> inspect; $ -> inspect; +* $ -> inspect; system"),
    program("hostname", Text)
        .options("F|file=read a|alias A|all-fqdns d|domain f|fqdn i|ip-address I|all-ip-addresses s|short")
        .effects("_ -> system; -F|-b -> system; only:-a|-A|-d|-f|-i|-I|-s -> inspect"),
    program("getent", Text).effects("shadow|gshadow -> reveal; passwd|group|services|protocols -> inspect"),
    // With `e` among options in the style of BSD, it prints each process's environment.
    program("ps", Text)
        .options("o|O|format= p|pid= ppid= u|user= U= C= g|G= t= sort= cols|width= a A e f x w l j m r c")
        .effects(
            "-E|-o=*environ* -> reveal;
            -e -x -> reveal;
            -e -u=x* -> reveal;
            -u=e,ew*,x*e* -> reveal;
            *e* -> reveal;
            ... *environ* -> reveal;
            *o|*k|*U _ $ -> inspect;
            ... *e* -> reveal;
            inspect",
        ),
    program("pgrep pidof pstree vmstat iostat netstat", Text)
        .options("F|pidfile=read signal=")
        .effects("!--signal -> inspect"),
    program("nvidia-smi", Text)
        .options("L|list-gpus q|query query-gpu= query-compute-apps= format= f|filename=write")
        .syntax(Syntax::SingleDash)
        .effects("$ only:-L|-q|--query-gpu|--query-compute-apps|--format -> inspect"),
    program("top", Text).effects("-b|-l -> inspect"),
    program("lsof", Text).options("D= p= c= u= d= i=? s=? F=?").effects("!-D -> inspect"),
    program("ss", Text)
        .options("D|diag=write F|filter=read K|kill f|family= A|query=")
        .effects("-K -> system; inspect"),
    program("fuser", Text).options("k|kill n|namespace=").effects("!-k -> inspect"),
    program("kill", Text)
        .outside(Outside::Never)
        .options("s|signal= 9|KILL 0 l|L|list #")
        .destructive()
        .effects("-l only:-l -> inspect; $ -> system; ... 1|-1 -> system"),
    program("pkill killall", Text).outside(Outside::Never).options("s|signal= 9|KILL #").destructive(),
    program("renice dig host nslookup ping", Text),
    program("ifconfig", Text).effects("_ _ -> system; only:-a|-s|-l -> inspect"),
    program("ip", Text).syntax(Syntax::SingleDash).options("b|batch=read").mutates().effects(
        "_ add|del|delete|set|flush|change|replace -> system;
            a|addr|address|l|link|r|route|neigh $ only:-4|-6|-br|-brief|-j|-o|-s -> inspect;
            a|addr|address|l|link|r|route|neigh show|list|get only:-4|-6|-br|-brief|-j|-o|-s -> inspect",
    ),
    program("sysctl", Text)
        .options("w|write p|f|load=?read system a|all n|values")
        .mutates()
        .effects("-w|-p|--system -> system; ... *=* -> system; inspect"),
    program("mount", Unknown).options("t|types= l").destructive().effects("$ only:-t|-l -> inspect; system"),
    program("crontab", Unknown)
        .options("l u=")
        .destructive()
        .effects("-l $ only:-l -> inspect; -r -> system discard; system"),
    program("fdisk sfdisk gdisk parted wipefs", Unknown)
        .options("l|list")
        .destructive()
        .effects("-l only:-l -> system; system destroy"),
    program(
        "mkfs mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.xfs mkfs.btrfs mkfs.vfat mkfs.fat mkfs.ntfs mke2fs \
             mkswap blkdiscard sgdisk lvremove vgremove pvremove",
        Unknown,
    )
    .destructive()
    .effects("system destroy"),
    program("umount shutdown reboot halt poweroff killall5 adduser deluser pfctl setcap chattr", Unknown)
        .destructive()
        .effects("system"),
];
