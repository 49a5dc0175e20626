//! Programs that list, copy, change, pack or remove files.

use crate::access::Direction;
use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{Here, Program, program};

pub(super) const ROWS: &[Program] = &[
    program("ls dir vdir eza exa lsd", Read)
        .options("I|ignore= hide= w|width= T|tabsize= sort= time= time-style= format= block-size= R|recursive a|all"),
    program("tree", Read).options("L= P= I= H= T= o=write charset= filelimit= timefmt= sort="),
    program("stat", Read).options("c|format= printf= f|file-system"),
    program("du", Read)
        .options("d|max-depth= B|block-size= t|threshold= exclude= X|exclude-from=read files0-from=read"),
    program("df", Read).options("t|type= x|exclude-type= B|block-size="),
    program("file", Read).options("f|files-from=read m|magic-file=read F|separator= e|exclude= C|compile!edits"),
    program("readlink realpath", Read).options("relative-to= relative-base="),
    program("cd pushd", Read),
    program("source .", Unknown).leading(&[Read]).syntax(Syntax::Ordered).interpreter(),
    program("rm unlink trash", Remove).options("r|R|recursive f|force d|dir v|verbose i I interactive=? no-preserve-root").destructive(),
    program("rmdir", Remove).options("p|parents").destructive(),
    program("shred", Write).options("n|iterations= s|size= random-source=read u remove=? f|force z|zero").destructive(),
    program("truncate", Write).options("s|size= r|reference=read").destructive(),
    program("dd", Text).options("if=read of=write bs= count= skip= seek= conv= status= iflag= oflag=").syntax(Syntax::Keyed).destructive(),
    program("touch", Write).options("d|date= t= r|reference=read time= c|no-create"),
    program("mkdir", Create).options("p|parents m|mode="),
    program("mkfifo mknod", Write).options("m|mode="),
    program("mktemp", Text).options("p=fill tmpdir=?fill suffix= d|directory").mutates(),
    program("tee sponge", Write).options("a|append"),
    program("cp", Search)
        .options(
            "t|target-directory=into S|suffix= r|R|recursive f|force a|archive i|interactive n|no-clobber \
             sparse= no-preserve= l|link!edits s|symbolic-link!edits T|no-target-directory!replaces",
        )
        .last(Destination),
    program("mv", Move)
        .options("t|target-directory=into S|suffix= f|force i|interactive n|no-clobber T|no-target-directory!replaces")
        .last(Destination)
        .destructive(),
    // What a link points to can be written through it.
    program("ln link", ChangeAll).options("t|target-directory=into S|suffix= s|symbolic f|force").last(Destination),
    program("install", Read)
        .options("t|target-directory=into m|mode= o|owner= g|group= S|suffix= strip-program=script d|directory!edits")
        .last(Destination),
    program("chmod", ChangeAll)
        .options("R|recursive reference=read!gives r!gives w!gives x!gives X!gives s!gives t!gives u|g|o|a|#!gives")
        .leading(&[Pattern])
        .destructive(),
    program("chown chgrp", ChangeAll).options("R|recursive reference=read!gives from=").leading(&[Pattern]).destructive(),
    program("split csplit", Write)
        .options("l|lines= b|bytes= n|number= a|suffix-length= C|line-bytes= t|separator= f|prefix=write filter=script")
        .leading(&[Read]),
    program("patch", Change).options("i|input=read o|output=write d|directory=folder p|strip= r|reject-file=write"),
    program("tar gtar bsdtar", Text)
        .options(
            "f|file=archive C|directory=folder c|create!archives r|append!archives u|update!archives \
             A|concatenate!archives delete!archives x|extract|get!extracts t|list remove-files!edits z|gzip j|bzip2 \
             J|xz v|verbose T|files-from=read X|exclude-from=read exclude= strip-components= transform= b= H|format= \
             owner= group= mode= mtime= N|newer= g|listed-incremental=change I|use-compress-program=script \
             to-command=script F|info-script=script rsh-command=script checkpoint=? checkpoint-action=config",
        )
        .syntax(Syntax::Bundled),
    program("zip", Search)
        .options("x|exclude= i|include= P|password= m|move!edits r|recurse-paths TT|unzip-command=script O|out=write")
        .leading(&[Change])
        .mutates(),
    program("unzip", Text)
        .options("d=fill P= x= l!spares p!spares t!spares c!spares v!spares z!spares Z!spares")
        .leading(&[Read])
        .here(Here::Fills)
        .mutates(),
    program("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 pigz compress uncompress", ChangeAll)
        .options("c|stdout|to-stdout!reads l|list!reads t|test!reads S|suffix= o=write T|threads= d|decompress f|force"),
    program("kill pkill killall", Text).options("s|signal= 9|KILL #").destructive(),
    program("mkfs mkswap fdisk parted wipefs mount umount shutdown reboot halt poweroff crontab", Unknown).destructive(),
    program("systemctl service launchctl", Text).depth(1).destructive(),
    program("test [", Maybe(Direction::Read)),
];
