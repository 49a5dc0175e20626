//! Programs that pack and unpack files.
//!
//! Unpacking writes files that the command does not name, so it is `unsure`.

use crate::programs::Role::{Change, ChangeAll, Read, Search, Text};
use crate::programs::Syntax;
use crate::programs::program::{Descends, Dialect, Program, Quirk, WorkingFolder, dialect, program};

/// After the archive, any other option is the name of a member.
const UNZIP: &[Dialect] = &[dialect(Syntax::MostlyOrdered, "d=fill")];

const COMPRESSING: &str = "c|stdout|to-stdout!only-reads l|list!only-reads t|test!only-reads \
     S|suffix= T|threads= d|decompress|uncompress f|force k|keep q|quiet v|verbose \
     n N r z e 1|fast 2 3 4 5 6 7 8 9|best #";

const fn compressor(names: &'static str, options: &'static str) -> Program {
    program(names, ChangeAll).options(options).effects(
        "-c only:-c|-d|-f|-k|-n|-q|-v|-T|-1|-6|-9|-# -> inspect;
        -l|-t only:-l|-t|-q|-v -> inspect;
        only:-f|-k|-n|-o|-q|-v|-T|-1|-6|-9|-# -> edit;
        edit unsure",
    )
}

pub(super) const ROWS: &[Program] = &[
    program("tar gtar bsdtar", Text)
        .descends(Descends::Tar)
        .quirk(Quirk::UndoesEscapes)
        .options(
            "f|file=archive C|directory=folder c|create!creates-archive r|append!creates-archive \
             u|update!creates-archive A|concatenate!creates-archive delete!creates-archive \
             x|extract|get!extracts t|list remove-files!edits z|gzip j|bzip2 J|xz v|verbose \
             T|files-from=name-list X|exclude-from=read exclude= strip-components= transform= b= \
             H|format= owner= group= mode= mtime= N|newer= g|listed-incremental=change \
             I|use-compress-program=script to-command=script F|info-script=script rsh-command=script \
             checkpoint=? checkpoint-action=config a|auto-compress p|preserve-permissions h|dereference \
             k m o O|to-stdout P|absolute-names Z zstd wildcards no-same-owner exclude-vcs null \
             index-file=write volno-file=change rmt-command=script add-file=search",
        )
        .syntax(Syntax::Bundled)
        .effects(
            "also --remove-files -> discard;
            -f=*:* -> unsure;
            -t only:-t|-f|-v|-z|-j|-J|-a|--zstd|--wildcards|--exclude -> inspect;
            -x -O only:-x|-O|-f|-z|-j|-J|--zstd|--wildcards -> inspect;
            -c only:-c|-f|-C|-v|-z|-j|-J|-a|-p|-h|--zstd|--exclude|--exclude-vcs -> edit;
            edit unsure",
        ),
    program("zip", Search)
        .descends(Descends::Zip)
        .options(
            "x|exclude= i|include= P|password= m|move!edits r|recurse-paths TT|unzip-command=script \
             O|out=write q|quiet j y u v X D 0 1 6 9",
        )
        .leading(&[Change])
        .mutates()
        .effects(
            "also -m -> discard;
            only:-r|-q|-j|-y|-u|-v|-X|-D|-x|-i|-0|-1|-6|-9 -> edit;
            edit unsure",
        ),
    program("unzip", Text)
        .options(
            "d=fill P= x= l!leaves-folder p!leaves-folder t!leaves-folder c!leaves-folder v!leaves-folder \
             z!leaves-folder Z!leaves-folder q o n j a 1",
        )
        .leading(&[Read])
        .dialects(UNZIP)
        .working_folder(WorkingFolder::Filled)
        .mutates()
        .effects("-l|-p|-t|-c|-v|-z|-Z only:-l|-p|-t|-c|-v|-z|-Z|-1|-q -> inspect; edit unsure"),
    program("zipinfo", Text).leading(&[Read]).effects("inspect"),
    compressor("gzip pigz bzip2 xz", COMPRESSING),
    compressor(
        "zstd",
        "c|stdout!only-reads l|list!only-reads t|test!only-reads o=write T|threads=? \
         d|decompress|uncompress f|force k|keep q|quiet v|verbose r z 1 2 3 4 5 6 7 8 9 #",
    ),
    program("gunzip bunzip2 unxz unzstd", ChangeAll)
        .options(COMPRESSING)
        .effects("-c only:-c|-f|-k|-q|-v -> inspect; -l|-t only:-l|-t|-q|-v -> inspect; edit unsure"),
    program("lz4 compress uncompress", ChangeAll)
        .options("c|stdout|to-stdout!only-reads b= d|decompress f|force k|keep q|quiet v|verbose z #")
        .effects("-c only:-c|-d|-f|-q -> inspect; edit unsure"),
    program("zcat gzcat bzcat xzcat zstdcat", Read)
        .options("o=write f|force q|quiet")
        .effects("only:-f|-q -> inspect"),
];
