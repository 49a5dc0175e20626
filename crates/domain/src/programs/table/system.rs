//! Programs that manage the machine's packages, services and secrets.

use crate::programs::Role::{Text, Unknown};
use crate::programs::program::{Outside, Program, program};

pub(super) const ROWS: &[Program] = &[
    program("systemctl", Text)
        .outside(Outside::Always)
        .options("user system no-pager q|quiet l|full a|all t|type= state= p|property= n|lines= failed")
        .depth(1)
        .shares_options()
        .destructive()
        .effects(
            "also -H|--host|-M|--machine -> unsure;
            show-environment -> reveal;
            -p !-p=*env* show -> inspect;
            cat|show -> unsure;
            status|list-*|is-*|get-default -> inspect;
            only:--user|--no-pager|-a|-t|--state|--failed $ -> inspect;
            system",
        ),
    program("service launchctl", Text)
        .outside(Outside::Always)
        .depth(1)
        .destructive()
        .effects("getenv -> reveal; list $ -> inspect; list|print -> unsure; _ status $ -> inspect; system"),
    program("journalctl", Text)
        .outside(Outside::Always)
        .options("u|unit= n|lines=? S|since= U|until= p|priority= o|output= g|grep= t|identifier= b|boot=?")
        .effects(
            "--vacuum-size|--vacuum-time|--vacuum-files|--rotate|--flush|--sync -> system;
            --relinquish-var|--smart-relinquish-var|--setup-keys|--update-catalog -> system;
            !--cursor-file -> inspect",
        ),
    program("brew", Unknown).depth(1).shares_options().effects(
        "first:--prefix|--cellar|--repository only:--prefix|--cellar|--repository -> inspect;
        ... *.rb|*://* -> system;
        list|ls|leaves|deps|config|doctor -> inspect;
        services list|info -> inspect;
        !--github info|search|outdated|uses|desc -> query;
        system",
    ),
    program("apt apt-get apt-cache dnf yum zypper apk snap", Unknown).depth(1).shares_options().effects(
        "-o|--option|-c|--config*|--setopt -> system;
        list|show|showpkg|search|policy|depends|rdepends|madison|info|provides -> inspect;
        system",
    ),
    program("dpkg dpkg-query", Unknown).effects(
        "first:-l|-L|-s|-S|-W|--list*|--status|--search|--print-architecture \
         only:-l|-L|-s|-S|-W|--list*|--status|--search|--print-architecture -> inspect;
        system",
    ),
    program(
        "useradd userdel usermod groupadd groupdel passwd chpasswd visudo chsh iptables ip6tables nft ufw \
         firewall-cmd modprobe rmmod insmod setenforce swapoff swapon update-alternatives",
        Unknown,
    )
    .effects("system"),
    program("diskutil", Unknown)
        .depth(1)
        .effects("list|info -> inspect; ~*erase*|zerodisk|partitiondisk -> system destroy; system"),
    program("security secret-tool pass keyring", Unknown)
        .depth(1)
        .effects("find-*-password|dump-keychain|export|lookup|search|show|get -> reveal"),
];
