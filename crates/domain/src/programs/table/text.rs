//! Programs that read or print text.

use crate::programs::Role::*;
use crate::programs::program::{BSD, Descends, Program, program};

pub(super) const ROWS: &[Program] = &[
    program("cat gcat rev tsort", Read)
        .options(
            "A|show-all b|number-nonblank e E|show-ends n|number s|squeeze-blank t T|show-tabs u \
             v|show-nonprinting",
        )
        .dialects(BSD)
        .effects("inspect"),
    program("less more", Read)
        .options("p|pattern= o|O|log-file=write x= P= F N R S X")
        .effects("... +* -> unsure; only:-p|-x|-F|-N|-R|-S|-X -> inspect"),
    program("bat batcat", Read)
        .options("l|language= r|line-range= style= pager=script p|plain n|number A|show-all color= paging=")
        .whole_names()
        .effects("cache -> unsure; only:-l|-r|-p|-n|-A|--style|--color|--paging -> inspect"),
    program("head tail", Read)
        .passes_lines("n # z")
        .options(
            "n|lines= c|bytes= s|sleep-interval= pid= max-unchanged-stats= f|follow F retry q|quiet|silent \
             v|verbose z|zero-terminated r b|blocks= #",
        )
        .dialects(BSD)
        .effects("inspect"),
    program("wc", Read)
        .options("files0-from=read l|lines c|bytes m|chars w|words L|max-line-length total=")
        .effects("inspect"),
    program("tac", Read).options("s|separator= b|before r|regex").effects("inspect"),
    program("nl", Read)
        .options(
            "b|body-numbering= d|section-delimiter= f|footer-numbering= h|header-numbering= \
             i|line-increment= l|join-blank-lines= n|number-format= p|no-renumber s|number-separator= \
             v|starting-line-number= w|number-width=",
        )
        .dialects(BSD)
        .effects("inspect"),
    program("fold fmt pr", Read).options("w|width= t s").dialects(BSD).effects("inspect"),
    program("expand unexpand", Read).options("t|tabs=").dialects(BSD).effects("inspect"),
    program("column", Read)
        .options(
            "s|separator= o|output-separator= c|output-width= N|table-columns= t|table x|fillrows J|json",
        )
        .dialects(BSD)
        .effects("inspect"),
    program("cut", Read)
        .options(
            "d|delimiter= f|fields= c|characters= b|bytes= output-delimiter= complement n s|only-delimited \
             w z|zero-terminated",
        )
        .dialects(BSD)
        .effects("inspect"),
    program("paste", Read)
        .options("d|delimiters= s|serial z|zero-terminated")
        .dialects(BSD)
        .effects("inspect"),
    program("join", Read)
        .options("t= 1= 2= j= a= v= e= o= i|ignore-case header")
        .dialects(BSD)
        .effects("inspect"),
    program("comm", Read)
        .options("1 2 3 i check-order nocheck-order output-delimiter= total z|zero-terminated")
        .effects("inspect"),
    program("cmp", Read)
        .options("b|print-bytes i|ignore-initial= l|verbose n|bytes= s|quiet|silent")
        .effects("inspect"),
    program("uniq", Write)
        .passes_lines("d u z")
        .options(
            "f|skip-fields= s|skip-chars= w|check-chars= c|count d|repeated D all-repeated=? group=? \
             i|ignore-case u|unique z|zero-terminated #",
        )
        .leading(&[Read])
        .dialects(BSD)
        .effects("_ _ -> edit; inspect"),
    program("sort", Read)
        .passes_lines("f k n r t u V z")
        .options(
            "o|output=write k|key= t|field-separator= S|buffer-size= T|temporary-directory=fill \
         files0-from=name-list random-source=read compress-program=script parallel= batch-size= sort= \
         r|reverse u|unique b|ignore-leading-blanks d|dictionary-order f|ignore-case \
         g|general-numeric-sort i|ignore-nonprinting M|month-sort h|human-numeric-sort n|numeric-sort \
         R|random-sort V|version-sort c C check=? debug m|merge s|stable z|zero-terminated",
        )
        .effects("inspect"),
    program("shuf", Read)
        .options("o|output=write n|head-count= i|input-range= random-source=read r|repeat")
        .effects("inspect"),
    program("iconv", Read)
        .options("f|from-code= t|to-code= o|output=write c s|silent l|list")
        .effects("inspect"),
    program("diff", Search)
        .descends(Descends::Diff)
        .options(
            "U= C= I|ignore-matching-lines= x|exclude= X|exclude-from=read L|label= W|width= \
         F|show-function-line= S|starting-file= D|ifdef= from-file=search to-file=search r|recursive c \
         u context=? unified=? color=? normal q|brief s|report-identical-files e|ed n|rcs \
         y|side-by-side left-column suppress-common-lines p|show-c-function t|expand-tabs T|initial-tab \
         tabsize= no-dereference N|new-file i|ignore-case E|ignore-tab-expansion \
         Z|ignore-trailing-space b|ignore-space-change w|ignore-all-space B|ignore-blank-lines a|text \
         strip-trailing-cr d|minimal horizon-lines= line-format= palette=",
        )
        .effects("inspect"),
    program("diff3 sdiff", Read)
        .options("diff-program=script o|output=write L|label= w|width= I= a|text m|merge s i b B W")
        .effects("!-o -> inspect"),
    program("tr basename dirname seq expr yes sleep factor numfmt", Text).effects("inspect"),
    program("bc", Read).options("l|mathlib q|quiet").effects("inspect"),
    program("dos2unix unix2dos", Change)
        .options("i|info=?!only-reads k|keepdate q|quiet")
        .effects("only:-k|-q -> edit"),
];
