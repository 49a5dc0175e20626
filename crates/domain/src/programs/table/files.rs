//! Programs that list, copy, change, pack or remove files.

use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{BSD, Program, WorkingFolder, bsd, dialect, program};

pub(super) const ROWS: &[Program] = &[
    program("ls dir vdir eza exa lsd", Read)
        .options(
            "I|ignore= hide= w|width= T|tabsize= sort= time= time-style= format= block-size= R|recursive \
             a|all A|almost-all d|directory F|classify h|human-readable i|inode L|dereference n r|reverse \
             s|size color=? full-time group-directories-first quoting-style= indicator-style= 1 b B c C f g \
             G H k l m N o p q Q S t u U v x X Z",
        )
        .dialects(&[bsd("I T w D=")]),
    program("tree", Read)
        .options(
            "L= P= I= H= T= o=write gitfile=read infofile=read hintro=read houtro=read charset= filelimit= \
             timefmt= sort= a d l f x R q N Q p u g s h D F v t c U r i A S n C X J gitignore ignore-case \
             matchdirs prune noreport du si dirsfirst filesfirst fromfile",
        )
        .dialects(&[dialect(Syntax::Detached, "")])
        .whole_names(),
    program("stat", Read)
        .options("c|format= printf= f|file-system L|dereference t|terse cached= F l n q r s x")
        .dialects(&[bsd("f= t=")]),
    program("du", Read)
        .options(
            "d|max-depth= B|block-size= t|threshold= exclude= X|exclude-from=read files0-from=read time=? \
             time-style= 0|null a|all apparent-size b|bytes c|total h|human-readable H k L m P s|summarize \
             S x|one-file-system I=",
        )
        .dialects(BSD),
    program("df", Read)
        .options(
            "t|type= x|exclude-type= B|block-size= a|all h|human-readable H i|inodes k l|local m P \
             T|print-type total output=?",
        )
        .dialects(BSD),
    program("file", Read).options(
        "f|files-from=read m|magic-file=read-list F|separator= e|exclude= C|compile!edits \
             exclude-quiet= P|parameter= b|brief i|mime mime-type mime-encoding L|dereference h \
             k|keep-going z|uncompress s r 0",
    ),
    program("readlink realpath", Read)
        .options("relative-to= relative-base= f|canonicalize e m n q s v z L P"),
    program("shred", Write)
        .options("n|iterations= s|size= random-source=read u remove=? f|force z|zero")
        .destructive(),
    program("truncate", Write).options("s|size= r|reference=read c|no-create o").destructive().dialects(BSD),
    program("dd", Text)
        .options("if=read of=write bs= count= skip= seek= conv= status= iflag= oflag=")
        .syntax(Syntax::Keyed)
        .destructive(),
    program("touch", Write).options("d|date= t= r|reference=read time= c|no-create a m h A=").dialects(BSD),
    program("mkdir", Create).options("p|parents m|mode= v|verbose").dialects(BSD),
    program("mkfifo mknod", Write).options("m|mode=").dialects(BSD),
    program("mktemp", Text).options("p=fill tmpdir=?fill suffix= d|directory q|quiet t u|dry-run").mutates(),
    program("tee sponge", Write).options("a|append"),
    program("cp", Search)
        .options(
            "t|target-directory=into S|suffix= r|R|recursive f|force a|archive i|interactive n|no-clobber \
             sparse= no-preserve= l|link!edits s|symbolic-link!edits T|no-target-directory!names-result \
             v|verbose p preserve=? u update=? L|dereference P|no-dereference H d x c b backup=? reflink=? \
             parents",
        )
        .last(Destination)
        .dialects(BSD),
    program("mv", Move)
        .options(
            "t|target-directory=into S|suffix= f|force i|interactive n|no-clobber \
             T|no-target-directory!names-result v|verbose u update=? b backup=?",
        )
        .last(Destination)
        .destructive()
        .dialects(BSD),
    // What a link points to can be written through it.
    program("ln link", ChangeAll)
        .options(
            "t|target-directory=into S|suffix= s|symbolic f|force n|h|no-dereference r|relative v|verbose i \
             T|no-target-directory",
        )
        .last(Destination)
        .dialects(BSD),
    program("install", Read)
        .options(
            "t|target-directory=into m|mode= o|owner= g|group= S|suffix= strip-program=script \
             d|directory!edits D p v c C s",
        )
        .last(Destination)
        .dialects(BSD),
    program("chmod", ChangeAll)
        .options(
            "R|recursive reference=read!gives-pattern r!gives-pattern w!gives-pattern x!gives-pattern \
             X!gives-pattern s!gives-pattern t!gives-pattern u|g|o|a|#!gives-pattern v|verbose f c h",
        )
        .leading(&[Pattern])
        .destructive(),
    program("chown chgrp", ChangeAll)
        .options("R|recursive reference=read!gives-pattern from= v|verbose f c h H L P")
        .leading(&[Pattern])
        .destructive(),
    program("split csplit", Write)
        .options(
            "l|lines= b|bytes= n|number= a|suffix-length= C|line-bytes= t|separator= f|prefix=write \
             filter=script d additional-suffix= k s z",
        )
        .leading(&[Read]),
    program("patch", Change).options(
        "i|input=read o|output=write d|directory=folder p|strip= r|reject-file=write R|reverse \
             N|forward b|backup f|force s|silent t|batch u|unified l dry-run",
    ),
    program("tar gtar bsdtar", Text)
        .options(
            "f|file=archive C|directory=folder c|create!creates-archive r|append!creates-archive \
             u|update!creates-archive A|concatenate!creates-archive delete!creates-archive \
             x|extract|get!extracts t|list remove-files!edits z|gzip j|bzip2 J|xz v|verbose \
             T|files-from=read X|exclude-from=read exclude= strip-components= transform= b= H|format= \
             owner= group= mode= mtime= N|newer= g|listed-incremental=change I|use-compress-program=script \
             to-command=script F|info-script=script rsh-command=script checkpoint=? \
             checkpoint-action=config a|auto-compress p|preserve-permissions h|dereference k m o \
             O|to-stdout P|absolute-names Z zstd wildcards no-same-owner exclude-vcs null",
        )
        .syntax(Syntax::Bundled),
    program("zip", Search)
        .options(
            "x|exclude= i|include= P|password= m|move!edits r|recurse-paths TT|unzip-command=script \
             O|out=write q|quiet j y u v X D 0 1 6 9",
        )
        .leading(&[Change])
        .mutates(),
    program("unzip", Text)
        .options(
            "d=fill P= x= l!leaves-folder p!leaves-folder t!leaves-folder c!leaves-folder v!leaves-folder \
             z!leaves-folder Z!leaves-folder q o n j a",
        )
        .leading(&[Read])
        .working_folder(WorkingFolder::Filled)
        .mutates(),
    program("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 pigz compress uncompress", ChangeAll).options(
        "c|stdout|to-stdout!only-reads l|list!only-reads t|test!only-reads S|suffix= o=write T|threads= \
             d|decompress f|force k|keep q|quiet v|verbose n N r z e 1 2 3 4 5 6 7 8 9 #",
    ),
    program("kill pkill killall", Text).options("s|signal= 9|KILL #").destructive(),
    program("mkfs mkswap fdisk parted wipefs mount umount shutdown reboot halt poweroff crontab", Unknown)
        .destructive(),
];
