//! Programs that transform text by a script or a filter of their own.

use crate::programs::Role::{Change, Pattern, Read, Text};
use crate::programs::Runs;
use crate::programs::program::{BSD, Program, Quirk, bsd, program};

pub(super) const ROWS: &[Program] = &[
    program("sed gsed", Read)
        .options(
            "e|expression=pattern!gives-pattern f|file=read!gives-pattern \
             i|I|in-place=?backup-name!edits l|line-length= n|quiet|silent E|r|regexp-extended \
             s|separate u|unbuffered z|null-data b|binary debug posix follow-symlinks sandbox a H",
        )
        .leading(&[Pattern])
        .dialects(&[bsd("i|I|in-place=!edits l")])
        .runs(Runs::Sed)
        .effects("also -f -> unsure; -i -> edit script; inspect script"),
    program("awk gawk mawk nawk", Read)
        .options(
            "F|field-separator= v|assign= f|E|file|exec=read!gives-pattern \
             e|source=pattern!gives-pattern i|include=!edits l|load= W= o|pretty-print=?write \
             p|profile=?write d|dump-variables=?write b M P|posix",
        )
        .leading(&[Pattern])
        .dialects(BSD)
        .runs(Runs::Awk)
        .interpreter()
        .effects(
            "-i=inplace -> edit unsure;
            ... /inet* -> unsure;
            only:-F|-v|-e|-b|-M|-P -> inspect script;
            unsure script",
        ),
    program("sd", Change)
        .options("f|flags= n|max-replacements= p|preview!only-reads F|s|fixed-strings")
        .leading(&[Text, Text])
        .whole_names()
        .effects("-p -> inspect; _ _ $ -> inspect; edit"),
    program("jq gojq", Read)
        .options(
            "f|from-file!gives-pattern run-tests!gives-pattern arg=named-text argjson=named-text \
             slurpfile=named-file rawfile=named-file argfile=named-file indent= L|library-path= args \
             jsonargs r|raw-output raw-output0 j|join-output a|ascii-output c|compact-output n|null-input \
             e|exit-status s|slurp R|raw-input C|color-output M|monochrome-output S|sort-keys tab seq \
             stream stream-errors unbuffered",
        )
        .leading(&[Pattern])
        .whole_names()
        .runs(Runs::Filter)
        .effects("-f|--run-tests -> unsure; inspect filter"),
    program("yq", Read)
        .quirk(Quirk::FilterMayFollowVerb)
        .options(
            "i|inplace|in-place!edits o|output-format= p|input-format= I|indent= r e|exit-status \
             n|null-input P|prettyPrint y from-file=read!gives-pattern Y c C|colors M|no-colors \
             N|no-doc S j arg=named-text argjson=named-text expression=pattern!gives-pattern",
        )
        .leading(&[Pattern])
        .whole_names()
        .runs(Runs::Filter)
        .effects(
            "also -i -> edit;
            only:-i|-o|-p|-I|-r|-e|-n|-P|-y|-Y|-c|-C|-M|-N|-S|-j|--arg|--argjson -> inspect filter;
            unsure filter",
        ),
];
