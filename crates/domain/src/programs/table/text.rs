//! Programs that read or print text.

use crate::programs::Role::*;
use crate::programs::program::{BSD, Program, bsd, program};
use crate::programs::{Runs, Syntax};

pub(super) const ROWS: &[Program] = &[
    program(
        "basename dirname seq sleep yes expr tr uname whoami id groups who w uptime hostname nproc which \
         whereis man ps pgrep pstree top free cal bc uuidgen locale getconf tput clear renice dig host \
         nslookup ping",
        Text,
    ),
    program("date", Text).options(
        "d|date= f|file=read r|reference=read s|set= I|iso-8601=? R|rfc-email rfc-3339= u|utc|universal \
         debug resolution j n v= z=",
    ),
    program("cat zcat bzcat xzcat zstdcat rev more", Read)
        .options(
            "A|show-all b|number-nonblank e E|show-ends n|number s|squeeze-blank t T|show-tabs u \
             v|show-nonprinting",
        )
        .dialects(BSD),
    program("sum cksum md5 md5sum sha1sum sha256sum sha512sum b2sum", Read),
    program("shasum", Read).options("a|algorithm= b|binary c|check t|text"),
    program("less", Read).options("p|pattern= o|O|log-file=write x= P= F N R S X"),
    program("bat batcat", Read)
        .options("l|language= r|line-range= style= pager=script p|plain n|number")
        .whole_names(),
    program("head tail", Read)
        .options(
            "n|lines= c|bytes= s|sleep-interval= pid= max-unchanged-stats= f|follow F retry q|quiet|silent \
             v|verbose z|zero-terminated r b|blocks= #",
        )
        .dialects(BSD),
    program("wc", Read).options("files0-from=read l|lines c|bytes m|chars w|words L|max-line-length total="),
    program("tac", Read).options("s|separator= b|before r|regex"),
    program("nl", Read)
        .options(
            "b|body-numbering= d|section-delimiter= f|footer-numbering= h|header-numbering= \
             i|line-increment= l|join-blank-lines= n|number-format= p|no-renumber s|number-separator= \
             v|starting-line-number= w|number-width=",
        )
        .dialects(BSD),
    program("fold fmt expand unexpand pr", Read).options("w|width= t|tabs=? s").dialects(BSD),
    program("column", Read)
        .options(
            "s|separator= o|output-separator= c|output-width= N|table-columns= t|table x|fillrows J|json",
        )
        .dialects(BSD),
    program("cut", Read)
        .options(
            "d|delimiter= f|fields= c|characters= b|bytes= output-delimiter= complement n s|only-delimited \
             w z|zero-terminated",
        )
        .dialects(BSD),
    program("paste", Read).options("d|delimiters= s|serial z|zero-terminated").dialects(BSD),
    program("join", Read).options("t= 1= 2= j= a= v= e= o= i|ignore-case header").dialects(BSD),
    program("comm", Read)
        .options("1 2 3 i check-order nocheck-order output-delimiter= total z|zero-terminated"),
    program("cmp", Read).options("b|print-bytes i|ignore-initial= l|verbose n|bytes= s|quiet|silent"),
    program("od", Read)
        .options("A|address-radix= j|skip-bytes= N|read-bytes= t|format= S= w|width=? v a b c d o x")
        .dialects(BSD),
    program("hexdump", Read)
        .options("n|length= s|skip= e|format= f|format-file=read C v b c d o x")
        .dialects(BSD),
    program("strings", Read).options("n|bytes= t|radix= e|encoding= a|all").dialects(BSD),
    program("base64 base32", Read).options("w|wrap= o|output=write d|D|decode i|ignore-garbage"),
    program("xxd", Write)
        .options("c|cols= g= l|len= s|seek= o= n|name= a b e i p|ps|plain r u")
        .leading(&[Read])
        .syntax(Syntax::SingleDash),
    program("uniq", Write)
        .options(
            "f|skip-fields= s|skip-chars= w|check-chars= c|count d|repeated D all-repeated=? group=? \
             i|ignore-case u|unique z|zero-terminated #",
        )
        .leading(&[Read])
        .dialects(BSD),
    program("sort", Read).options(
        "o|output=write k|key= t|field-separator= S|buffer-size= T|temporary-directory=fill \
         files0-from=read random-source=read compress-program=script parallel= batch-size= sort= \
         r|reverse u|unique b|ignore-leading-blanks d|dictionary-order f|ignore-case \
         g|general-numeric-sort i|ignore-nonprinting M|month-sort h|human-numeric-sort n|numeric-sort \
         R|random-sort V|version-sort c C check=? debug m|merge s|stable z|zero-terminated",
    ),
    program("shuf", Read).options("o|output=write n|head-count= i|input-range= random-source=read r|repeat"),
    program("iconv", Read).options("f|from-code= t|to-code= o|output=write c s|silent l|list"),
    program("diff", Search).options(
        "U= C= I|ignore-matching-lines= x|exclude= X|exclude-from=read L|label= W|width= \
         F|show-function-line= S|starting-file= D|ifdef= from-file=search to-file=search r|recursive c \
         u context=? unified=? color=? normal q|brief s|report-identical-files e|ed n|rcs \
         y|side-by-side left-column suppress-common-lines p|show-c-function t|expand-tabs T|initial-tab \
         tabsize= no-dereference N|new-file i|ignore-case E|ignore-tab-expansion \
         Z|ignore-trailing-space b|ignore-space-change w|ignore-all-space B|ignore-blank-lines a|text \
         strip-trailing-cr d|minimal horizon-lines= line-format= palette=",
    ),
    program("sed gsed", Read)
        .options(
            "e|expression=pattern!gives-pattern f|file=read!gives-pattern i|I|in-place=?backup-name!edits \
             l|line-length= n|quiet|silent E|r|regexp-extended s|separate u|unbuffered z|null-data b|binary \
             debug posix follow-symlinks sandbox a H",
        )
        .leading(&[Pattern])
        .dialects(&[bsd("i|I|in-place=!edits l")])
        .runs(Runs::Sed),
    program("awk gawk mawk nawk", Read)
        .options(
            "F|field-separator= v|assign= f|E|file|exec=read!gives-pattern e|source=pattern!gives-pattern \
             i|include=!edits l|load= W= o|pretty-print=?write p|profile=?write d|dump-variables=?write b M \
             P|posix",
        )
        .leading(&[Pattern])
        .dialects(BSD)
        .runs(Runs::Awk)
        .interpreter(),
    program("sd", Change)
        .options("f|flags= n|max-replacements= p|preview!only-reads F|s|fixed-strings")
        .leading(&[Text, Text])
        .whole_names(),
    program("jq gojq", Read)
        .options(
            "f|from-file!gives-pattern run-tests!gives-pattern arg=named-text argjson=named-text \
             slurpfile=named-file rawfile=named-file argfile=named-file indent= L|library-path= args \
             jsonargs r|raw-output raw-output0 j|join-output a|ascii-output c|compact-output n|null-input \
             e|exit-status s|slurp R|raw-input C|color-output M|monochrome-output S|sort-keys tab seq \
             stream stream-errors unbuffered",
        )
        .leading(&[Pattern])
        .whole_names(),
    program("yq", Read)
        .options(
            "i|inplace|in-place!edits o|output-format= p|input-format= I|indent= r e|exit-status \
             n|null-input P|prettyPrint y from-file=read!gives-pattern",
        )
        .leading(&[Pattern])
        .whole_names(),
];
