//! Programs that read, search or print text.

use crate::programs::Role::*;
use crate::programs::program::{Here, Program, program};
use crate::programs::{Runs, Syntax};

pub(super) const ROWS: &[Program] = &[
    program("echo printf", Text).syntax(Syntax::Ordered),
    program(
        "true false : pwd basename dirname seq sleep yes expr tr uname whoami id groups who w uptime hostname nproc \
         which type whereis man printenv ps pgrep pstree top free cal bc uuidgen locale getconf tput clear \
         jobs wait umask ulimit shopt set unset shift read getopts let export declare typeset local readonly alias \
         unalias hash trap eval exit return break continue popd dirs renice dig host nslookup ping",
        Text,
    ),
    program("history", Text).options("a|w=write r|n=read d="),
    program("date", Text).options("d|date= f|file=read r|reference=read s|set= I|iso-8601=?"),
    program("cat zcat bzcat xzcat zstdcat rev sum cksum md5 md5sum sha1sum sha256sum sha512sum b2sum more", Read),
    program("shasum", Read).options("a|algorithm="),
    program("less", Read).options("p|pattern= o|O|log-file=write x= P="),
    program("bat batcat", Read).options("l|language= r|line-range= style= pager=script"),
    program("head tail", Read).options("n|lines= c|bytes= s|sleep-interval= pid= f|follow #"),
    program("wc", Read).options("files0-from=read l|lines"),
    program("tac", Read).options("s|separator="),
    program("nl", Read).options("b= d= f= h= i= l= n= s= v= w="),
    program("fold fmt expand unexpand pr", Read).options("w|width= t|tabs=?"),
    program("column", Read).options("s|separator= o|output-separator= c= N="),
    program("cut", Read).options("d|delimiter= f|fields= c|characters= b|bytes= output-delimiter="),
    program("paste", Read).options("d|delimiters="),
    program("join", Read).options("t= 1= 2= j= a= v= e= o="),
    program("comm cmp", Read),
    program("od hexdump strings", Read).options("A= j= N= t= n= e= S="),
    program("base64 base32", Read).options("w|wrap= o|output=write"),
    program("xxd", Write).options("c|cols= g= l|len= s|seek= o= n|name=").leading(&[Read]).syntax(Syntax::SingleDash),
    program("uniq", Write).options("f|skip-fields= s|skip-chars= w|check-chars=").leading(&[Read]),
    program("sort", Read).options(
        "o|output=write k|key= t|field-separator= S|buffer-size= T|temporary-directory=fill files0-from=read \
         random-source=read compress-program=script parallel= r|reverse u|unique",
    ),
    program("shuf", Read).options("o|output=write n|head-count= i|input-range= random-source=read"),
    program("iconv", Read).options("f|from-code= t|to-code= o|output=write"),
    program("diff", Search).options(
        "U= C= I|ignore-matching-lines= x|exclude= X|exclude-from=read L|label= W|width= F= from-file=search \
         to-file=search r|recursive",
    ),
    program("grep egrep fgrep zgrep ggrep", Search)
        .options(
            "e|regexp=!gives f|file=read!gives A|after-context= B|before-context= C|context= m|max-count= \
             d|directories= D|devices= include= exclude= exclude-dir= exclude-from=read label= binary \
             binary-files= group-separator= r|recursive!recurses R|dereference-recursive!recurses i|ignore-case \
             v|invert-match l|files-with-matches #",
        )
        .leading(&[Pattern]),
    program("rg", Search)
        .options(
            "e|regexp=!gives f|file=read!gives files!gives type-list!gives A|after-context= B|before-context= \
             C|context= m|max-count= g|glob= iglob= t|type= T|type-not= type-add= r|replace= d|max-depth= \
             M|max-columns= j|threads= E|encoding= color= colors= sort= sortr= max-filesize= engine= \
             context-separator= path-separator= ignore ignore-file=read pre=script pre-glob= hostname-bin=script \
             z|search-zip i|ignore-case u|unrestricted",
        )
        .leading(&[Pattern])
        .here(Here::Searches),
    program("ag ack", Search).options("A= B= C= G= g=!gives m= ignore= pager=script").leading(&[Pattern]).here(Here::Searches),
    program("sed gsed", Read)
        .options("e|expression=pattern!gives f|file=read!gives i|in-place=?!edits I=?!edits l|line-length= n|quiet|silent")
        .leading(&[Pattern])
        .runs(Runs::Sed),
    program("awk gawk mawk nawk", Read)
        .options("F|field-separator= v|assign= f|E|file|exec=read!gives e|source=pattern!gives i|include=!edits l|load=")
        .leading(&[Pattern])
        .runs(Runs::Awk)
        .interpreter(),
    program("sd", Change).options("f|flags= n|max-replacements= p|preview!reads").leading(&[Text, Text]),
    program("jq gojq", Read)
        .options(
            "f|from-file=read!gives arg=named-text argjson=named-text slurpfile=named-file rawfile=named-file \
             indent= L= args jsonargs r|raw-output",
        )
        .leading(&[Pattern]),
    program("yq", Read).options("i|inplace|in-place!edits o|output-format= p|input-format= I|indent=").leading(&[Pattern]),
];
