//! Programs that search for files, or in them.
//!
//! Claude Code runs ugrep as `grep` and bfs as `find`, so those rows hold their options too.

use crate::programs::Role::{Pattern, Search};
use crate::programs::program::{Descends, Dialect, FileUse, Program, WorkingFolder, dialect, program};
use crate::programs::{Runs, Syntax};

const GREP_DIALECTS: &[Dialect] = &[
    dialect(Syntax::Gnu, "J M O context=?"),
    dialect(Syntax::Gnu, "group-separator=? N|neg-regexp= and|andnot|not!gives-pattern"),
];

const fn grep(names: &'static str) -> Program {
    program(names, Search)
        .options(concat!(
            "e|regexp=!gives-pattern f|file=read!gives-pattern A|after-context= B|before-context= \
             C|context= m|max-count= d|directories= D|devices= include=glob exclude= exclude-dir= \
             exclude-from=read label= U|binary binary-files= group-separator= no-group-separator \
             r|recursive!recurses R|dereference-recursive!recurses i|y|ignore-case no-ignore-case \
             v|invert-match l|files-with-matches L|files-without-match E|extended-regexp \
             F|fixed-strings G|basic-regexp P|perl-regexp w|word-regexp x|line-regexp z|null-data \
             s|no-messages b|byte-offset n|line-number line-buffered H|with-filename h|no-filename \
             o|only-matching q|quiet|silent a|text I c|count T|initial-tab Z|null color|colour=? \
             V|version help u p S # 0 1 2 3 4 5 6 7 8 9 ",
            // ugrep
            "g|glob=glob iglob=any-case-glob O|file-extension=extension t|file-type= M|file-magic= J|jobs= \
             K|range= N|neg-regexp=!gives-pattern match!gives-pattern include-dir= include-from=read \
             and|andnot|not=!gives-pattern \
             from=read ignore-files=?read config=?read save-config=?write!fills-folder \
             filter=labelled-scripts pager=?script view=?script .|hidden j|smart-case k|column-number",
        ))
        .leading(&[Pattern])
        .dialects(GREP_DIALECTS)
        .passes_lines("e E F i m P v w x z")
}

const fn ack(names: &'static str) -> Program {
    program(names, Search)
        .options("A= B= C= G=regex g=!gives-pattern m= ignore= pager=script c i l n Q s u v w hidden")
        .leading(&[Pattern])
        .working_folder(WorkingFolder::Searched)
        .effects("--output|--ackrc -> unsure; inspect")
}

pub(super) const ROWS: &[Program] = &[
    // Claude Code hands `--filter` and its kin to the system's grep, which has no such options.
    grep("grep egrep fgrep zgrep ggrep").descends(Descends::Grep).guarded().effects("inspect"),
    grep("ugrep ug").descends(Descends::Ugrep).effects("also --config -> unsure; inspect"),
    program("rg", Search)
        .descends(Descends::Ripgrep)
        .options(
            "e|regexp=!gives-pattern f|file=read!gives-pattern files!lists-names \
             type-list!gives-pattern A|after-context= B|before-context= C|context= m|max-count= \
             g|glob=glob iglob=any-case-glob t|type= T|type-not= type-add=glob type-clear= r|replace= \
             d|max-depth|maxdepth= M|max-columns= j|threads= E|encoding= color= colors= sort= sortr= \
             max-filesize= engine= dfa-size-limit= regex-size-limit= generate= context-separator= \
             field-context-separator= field-match-separator= path-separator= hyperlink-format= ignore \
             ignore-file=read pre=script pre-glob= hostname-bin=script z|search-zip i|ignore-case \
             s|case-sensitive S|smart-case u|unrestricted .|hidden no-hidden no-ignore no-ignore-vcs \
             no-ignore-parent no-ignore-dot no-config no-messages L|follow a|text binary \
             F|fixed-strings w|word-regexp x|line-regexp v|invert-match P|pcre2 U|multiline \
             multiline-dotall n|line-number N|no-line-number H|with-filename I|no-filename heading \
             no-heading column b|byte-offset c|count count-matches l|files-with-matches \
             files-without-match o|only-matching p|pretty q|quiet 0|null null-data json vimgrep stats \
             trim passthru crlf line-buffered max-columns-preview glob-case-insensitive one-file-system \
             h|help V|version",
        )
        .leading(&[Pattern])
        .whole_names()
        .working_folder(WorkingFolder::Searched)
        .effects("inspect"),
    ack("ag").descends(Descends::Ag),
    ack("ack").descends(Descends::Ack),
    program("find gfind bfs", Search)
        .descends(Descends::Find)
        .file_use(FileUse::Listed)
        .options(
            "exec=command ok=command execdir=command!beside-result okdir=command!beside-result \
             delete|rm!edits fprint=write fprint0=write fls=write fprintf=write-formatted \
             files0-from=name-list \
             name=glob iname=any-case-glob path|wholename=glob ipath|iwholename=any-case-glob regex=regex \
             iregex=regex lname= ilname= regextype= type= xtype= size= perm= flags= user= group= uid= gid= \
             links= inum= fstype= context= xattrname= samefile= maxdepth= mindepth= limit= used= printf= \
             mtime|atime|ctime|Btime= mmin|amin|cmin|Bmin= newer|anewer|cnewer|mnewer|Bnewer= \
             since|asince|csince|msince|Bsince= newermt|newerat|newerct|newerBt= \
             newermm|newerma|newermc|neweram|neweraa|newerac|newercm= D= S= H L P E X d f s x a|and o|or \
             not exclude prune print print0 ls quit depth empty true false executable readable writable \
             nouser nogroup hidden nohidden follow mount xdev noleaf daystart",
        )
        .syntax(Syntax::SingleDash)
        .runs(Runs::Finder)
        .working_folder(WorkingFolder::Searched)
        .effects("-delete -> found-removal; inspect"),
    program("fd fdfind", Search)
        .descends(Descends::Fd)
        .options(
            "x|exec=command X|exec-batch=command e|extension=extension t|type= E|exclude= d|max-depth= \
             min-depth= exact-depth= S|size= changed-within= changed-before= o|owner= c|color= \
             j|threads= max-results= and=regex format= batch-size= path-separator= ignore-file=read \
             search-path=search base-directory=folder H|hidden I|no-ignore no-ignore-vcs u|unrestricted \
             s|case-sensitive i|ignore-case g|glob regex F|fixed-strings a|absolute-path l|list-details \
             L|follow p|full-path 0|print0 1 q|quiet prune",
        )
        .leading(&[Pattern])
        .whole_names()
        .runs(Runs::Finder)
        .working_folder(WorkingFolder::Searched)
        .effects("inspect"),
];
