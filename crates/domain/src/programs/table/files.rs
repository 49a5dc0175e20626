//! Programs that list, copy or change files.

use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{BSD, Descends, FileUse, Program, Quirk, bsd, dialect, program};

pub(super) const ROWS: &[Program] = &[
    program("ls dir vdir eza exa lsd", Read)
        .descends(Descends::Ls)
        .file_use(FileUse::Listed)
        .options(
            "I|ignore= hide= w|width= T|tabsize= sort= time= time-style= format= block-size= \
             R|recursive a|all A|almost-all d|directory F|classify h|human-readable i|inode \
             L|dereference n r|reverse s|size color=? full-time group-directories-first quoting-style= \
             indicator-style= 1 b B c C f g G H k l m N o p q Q S t u U v x X Z",
        )
        .dialects(&[bsd("I T w D=")])
        .effects("inspect"),
    program("tree", Read)
        .options(
            "L= P= I= H= T= o=write gitfile=read infofile=read hintro=read houtro=read charset= filelimit= \
             timefmt= sort= a d l f x R q N Q p u g s h D F v t c U r i A S n C X J gitignore ignore-case \
             matchdirs prune noreport du si dirsfirst filesfirst fromfile",
        )
        .dialects(&[dialect(Syntax::Detached, "")])
        .whole_names()
        .effects("-R -> edit unsure; inspect"),
    program("stat", Read)
        .file_use(FileUse::Listed)
        .options("c|format= printf= f|file-system L|dereference t|terse cached= F l n q r s x")
        .dialects(&[bsd("f= t=")])
        .effects("inspect"),
    program("du", Read)
        .file_use(FileUse::Listed)
        .options(
            "d|max-depth= B|block-size= t|threshold= exclude= X|exclude-from=read files0-from=read time=? \
             time-style= 0|null a|all apparent-size b|bytes c|total h|human-readable H k L m P s|summarize \
             S x|one-file-system I=",
        )
        .dialects(BSD)
        .effects("inspect"),
    // It tells of the file system that holds a file, and nothing of the file.
    program("df", Text)
        .options(
            "t|type= x|exclude-type= B|block-size= a|all h|human-readable H i|inodes k l|local m P \
             T|print-type total output=?",
        )
        .dialects(BSD)
        .effects("inspect"),
    program("file", Read)
        .options(
            "f|files-from=read m|magic-file=read-list F|separator= e|exclude= C|compile!edits \
             exclude-quiet= P|parameter= b|brief i|mime mime-type mime-encoding L|dereference h \
             k|keep-going z|uncompress s r 0",
        )
        .effects("inspect"),
    program("readlink realpath", Read)
        .file_use(FileUse::Listed)
        .options("relative-to= relative-base= f|canonicalize e m n q s v z L P")
        .effects("inspect"),
    program("shred", Write)
        .options("n|iterations= s|size= random-source=read u remove=? f|force z|zero")
        .destructive()
        .effects("discard vital"),
    program("truncate", Write)
        .options("s|size= r|reference=read c|no-create o")
        .destructive()
        .dialects(BSD)
        .effects("edit"),
    program("dd", Text)
        .options("if=read of=write bs= count= skip= seek= conv= status= iflag= oflag=")
        .syntax(Syntax::Keyed)
        .destructive()
        .effects("inspect vital"),
    program("touch", Write)
        .options("d|date= t= r|reference=read time= c|no-create a m h A=")
        .dialects(BSD)
        .effects("edit"),
    program("mkdir", Create).options("p|parents m|mode= v|verbose").dialects(BSD).effects("edit"),
    program("mkfifo mknod", Write).options("m|mode=").dialects(BSD).effects("_ b|c|u _ -> system; edit"),
    program("mktemp", Text)
        .options("p=fill tmpdir=?fill suffix= d|directory q|quiet t u|dry-run")
        .mutates()
        .effects("edit"),
    program("tee sponge", Write).quirk(Quirk::SavesInput).options("a|append").effects(
        "$ -> inspect;
            /dev/null|/dev/stdout|/dev/stderr $ -> inspect;
            ... /dev/sd*|/dev/nvme*|/dev/*disk* -> destroy;
            edit",
    ),
    program("cp", Search)
        .descends(Descends::Cp)
        .options(
            "t|target-directory=into S|suffix= r|R|recursive f|force a|archive i|interactive n|no-clobber \
             sparse= no-preserve= l|link!edits s|symbolic-link!edits T|no-target-directory!names-result \
             v|verbose p preserve=? u update=? L|dereference P|no-dereference H d x c b backup=? reflink=? \
             parents",
        )
        .last(Destination)
        .dialects(BSD)
        .effects("_ ... /dev/sd*|/dev/nvme*|/dev/*disk* $ -> destroy; edit"),
    program("mv", Move)
        .options(
            "t|target-directory=into S|suffix= f|force i|interactive n|no-clobber \
             T|no-target-directory!names-result v|verbose u update=? b backup=?",
        )
        .last(Destination)
        .destructive()
        .dialects(BSD)
        .effects("_ ... /dev/null $ -> discard; /|~ _ -> destroy; edit"),
    // What a link points to can be written through it.
    program("ln link", ChangeAll)
        .options(
            "t|target-directory=into S|suffix= s|symbolic f|force n|h|no-dereference r|relative \
             v|verbose i T|no-target-directory",
        )
        .last(Destination)
        .dialects(BSD)
        .effects("edit"),
    program("install", Read)
        .options(
            "t|target-directory=into m|mode= o|owner= g|group= S|suffix= strip-program=script \
             d|directory!edits D p v c C s",
        )
        .last(Destination)
        .dialects(BSD)
        .effects("edit"),
    program("chmod", ChangeAll)
        .options(
            "R|recursive reference=read!gives-pattern r!gives-pattern w!gives-pattern x!gives-pattern \
             X!gives-pattern s!gives-pattern t!gives-pattern u|g|o|a|#!gives-pattern v|verbose f c h",
        )
        .leading(&[Pattern])
        .destructive()
        .effects(
            "also -R -> vital;
            -s -> edit;
            *+*s*|*=*s*|2???|4???|6???|7???|02???|04???|06??? _ -> system;
            edit",
        ),
    program("chown chgrp", ChangeAll)
        .options("R|recursive reference=read!gives-pattern from= v|verbose f c h H L P")
        .leading(&[Pattern])
        .destructive()
        .effects("also -R -> vital; root|root:*|0|0:* _ -> system; edit"),
    program("split csplit", Write)
        .options(
            "l|lines= b|bytes= n|number= a|suffix-length= C|line-bytes= t|separator= f|prefix=write \
             filter=script d additional-suffix= k s z",
        )
        .leading(&[Read])
        .effects("edit unsure"),
    program("patch", Change)
        .options(
            "i|input=read o|output=write d|directory=folder p|strip= r|reject-file=write R|reverse \
             N|forward b|backup f|force s|silent t|batch u|unified l dry-run",
        )
        .effects("--dry-run only:--dry-run|-i|-p|-R|-N|-f|-s|-t|-u|-l -> inspect; edit unsure"),
    program("tokei cloc scc", Search)
        .options("exclude= exclude-dir=")
        .effects("only:--exclude|--exclude-dir -> inspect"),
];
