//! Programs that talk to other machines.

use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{Descends, Outside, Program, Quirk, WorkingFolder, program};

pub(super) const ROWS: &[Program] = &[
    program("curl", Url)
        .quirk(Quirk::ExpandsGlobs)
        .options(
            "O|remote-name!fills-folder remote-name-all!fills-folder o|output=write output-dir=fill \
             D|dump-header=write c|cookie-jar=write trace=write trace-ascii=write stderr=write \
             T|upload-file=read K|config=read cacert=read E|cert=read key=read netrc netrc-file=read \
             b|cookie=maybe d|data=data data-binary=data data-ascii=data data-urlencode=data json=data \
             F|form=data H|header=data w|write-out=data data-raw= url=url X|request= u|user= A|user-agent= \
             e|referer= x|proxy= m|max-time= connect-timeout= retry= r|range= C= resolve= \
             max-redirs= proto= retry-delay= url-query=data variable=data \
             unix-socket=change k|insecure L|location s|silent I|head S|show-error f|fail fail-with-body \
             i|include v|verbose G|get g|globoff N|no-buffer compressed #|progress-bar 4 6",
        )
        .destructive()
        .effects(
            "also !only:-O|-o|-D|-T|-d|--data*|--json|-F|-H|-w|--url|-X|-u|-A|-e|-m|--connect-timeout|\
             --retry*|-r|-C|-k|-L|-s|-I|-S|-f|--fail*|-i|-v|-G|-g|-N|--compressed|-#|-4|-6|--http*|\
             --max-redirs|--proto|--tlsv* -> unsure;
            also -w=*output*|-H=host* -> unsure;
            -X!=get,head|-F|--form*|-T -> publish hosts;
            -d|--data*|--json !-G -> publish hosts;
            query hosts",
        ),
    program("wget", Url)
        .options(
            "O|output-document=write!names-result o|output-file=write a|append-output=write \
             P|directory-prefix=fill i|input-file=read post-file=read body-file=read load-cookies=read \
             save-cookies=write config=read post-data= header= U|user-agent= T|timeout= t|tries= e|execute= \
             use-askpass=script spider!leaves-folder q|quiet c|continue N|timestamping S|server-response \
             no-check-certificate",
        )
        .working_folder(WorkingFolder::Filled)
        .destructive()
        .effects(
            "also !only:-O|-o|-P|--header|-U|-T|-t|--spider|-q|-c|-N|-S|--no-check-certificate -> unsure;
            --post-*|--body-*|--method -> publish hosts;
            --spider|-O -> query hosts;
            query edit hosts",
        ),
    program("ssh", Text)
        .outside(Outside::Always)
        .options(
            "i=read F=read E=write o=config b= c= D= e= J= L= l= m= O= p= Q= R= S= W= w= 4 6 A C f n N q t \
             T v X",
        )
        .syntax(Syntax::Ordered)
        .interpreter()
        .effects("execute elsewhere"),
    program("scp", Search)
        .descends(Descends::Scp)
        .outside(Outside::Always)
        .options("i=read F=read o=config S=script P= c= l= J= r p q v C 3")
        .last(Destination)
        .destructive()
        .effects("... *:* $ -> publish unsure"),
    program("sftp", Unknown).outside(Outside::Always).interpreter(),
    program("rsync", Search)
        .descends(Descends::Rsync)
        .options(
            "e|rsh=script exclude= include= f|filter= exclude-from=read include-from=read files-from=read \
             log-file=write password-file=read link-dest=search rsync-path= port= bwlimit= chmod= timeout= \
             remove-source-files!edits delete a|archive r|recursive n|dry-run v|verbose z|compress \
             h|human-readable P progress u|update c|checksum l p t q|quiet",
        )
        .slash_means_contents()
        .last(Destination)
        .destructive()
        .effects(
            "also --del*|--remove-source-files -> discard;
            ... *:* $ -> publish unsure;
            ... *:* -> unsure;
            only:-a|-r|-n|-v|-h|-P|--progress|-u|-c|-l|-p|-t|-q|--exclude|--include -> edit",
        ),
    program("nc ncat netcat", Text).options("e|exec=script c|sh-exec=script").interpreter(),
];
