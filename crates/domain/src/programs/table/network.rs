//! Programs that talk to other machines.

use crate::programs::Role::*;
use crate::programs::Syntax;
use crate::programs::program::{Program, WorkingFolder, program};

pub(super) const ROWS: &[Program] = &[
    program("curl", Url)
        .options(
            "O|remote-name!fills-folder remote-name-all!fills-folder o|output=write output-dir=fill \
             D|dump-header=write c|cookie-jar=write trace=write trace-ascii=write stderr=write \
             T|upload-file=read K|config=read cacert=read E|cert=read key=read netrc netrc-file=read \
             b|cookie=maybe d|data=data data-binary=data data-ascii=data data-urlencode=data json=data \
             F|form=data H|header=data w|write-out=data data-raw= url=url X|request= u|user= A|user-agent= \
             e|referer= x|proxy= m|max-time= connect-timeout= retry= r|range= C= resolve= \
             unix-socket=change k|insecure L|location s|silent I|head S|show-error f|fail fail-with-body \
             i|include v|verbose G|get g|globoff N|no-buffer compressed #|progress-bar 4 6",
        )
        .destructive(),
    program("wget", Url)
        .options(
            "O|output-document=write!names-result o|output-file=write a|append-output=write \
             P|directory-prefix=fill i|input-file=read post-file=read body-file=read load-cookies=read \
             save-cookies=write config=read post-data= header= U|user-agent= T|timeout= t|tries= e|execute= \
             use-askpass=script spider!leaves-folder q|quiet c|continue N|timestamping S|server-response \
             no-check-certificate",
        )
        .working_folder(WorkingFolder::Filled)
        .destructive(),
    program("ssh", Text)
        .options(
            "i=read F=read E=write o=config b= c= D= e= J= L= l= m= O= p= Q= R= S= W= w= 4 6 A C f n N q t \
             T v X",
        )
        .syntax(Syntax::Ordered)
        .interpreter(),
    program("scp", Search)
        .options("i=read F=read o=config S=script P= c= l= J= r p q v C 3")
        .last(Destination)
        .destructive(),
    program("rsync", Search)
        .options(
            "e|rsh=script exclude= include= f|filter= exclude-from=read include-from=read files-from=read \
             log-file=write password-file=read link-dest=search rsync-path= port= bwlimit= chmod= timeout= \
             remove-source-files!edits delete a|archive r|recursive n|dry-run v|verbose z|compress \
             h|human-readable P progress u|update c|checksum l p t q|quiet",
        )
        .slash_means_contents()
        .last(Destination)
        .destructive(),
    program("nc ncat netcat", Text).options("e|exec=script c|sh-exec=script").interpreter(),
    program("docker podman", Unknown)
        .options("H|host= c|context= config=read l|log-level=")
        .depth(1)
        .mutates()
        .whole_names(),
    program("docker/compose podman/compose", Unknown)
        .options("f|file=read p|project-name= env-file=read profile= project-directory=folder")
        .depth(2),
    program("docker-compose", Unknown).options("f|file=read p|project-name= env-file=read profile=").depth(1),
    program("docker/container docker/image docker/volume docker/network docker/system", Text)
        .options("f|force a|all")
        .depth(2),
    program("docker/run podman/run docker/exec podman/exec", Text)
        .options(
            "v|volume=maybe env-file=read e|env= w|workdir= u|user= p|publish= name= network= entrypoint= \
             mount= i|interactive t|tty d|detach rm init privileged platform=",
        )
        .syntax(Syntax::Ordered)
        .interpreter(),
    program("docker/rm docker/rmi docker/kill docker/push docker/system/prune docker/volume/rm", Text)
        .options("f|force a|all")
        .destructive(),
    program("kubectl oc", Text)
        .options(
            "n|namespace= context= cluster= user= s|server= token= as= kubeconfig=read f|filename=maybe \
             k|kustomize=maybe from-file=maybe from-env-file=read o|output= l|selector= c|container= \
             A|all-namespaces w|watch",
        )
        .depth(1)
        .shares_options()
        .whole_names(),
    program("kubectl/exec kubectl/run", Text).interpreter(),
    program("kubectl/cp", Unknown),
    program("helm", Unknown)
        .options("n|namespace= kube-context= kubeconfig=read f|values=read set=")
        .depth(1)
        .shares_options(),
    program("terraform tofu", Unknown)
        .options("chdir=folder var= var-file=read")
        .syntax(Syntax::SingleDash)
        .depth(1)
        .shares_options(),
    program("aws gcloud az", Unknown)
        .options("profile= region= output= endpoint-url= query= project=")
        .depth(2)
        .shares_options()
        .destructive(),
    program("kubectl/delete kubectl/apply kubectl/drain helm/uninstall", Unknown).destructive(),
    program("terraform/apply terraform/destroy tofu/apply tofu/destroy", Unknown)
        .syntax(Syntax::SingleDash)
        .destructive(),
    program("psql mysql redis-cli mongosh", Unknown)
        .options("c|command= e|execute= eval= f|file=read")
        .interpreter(),
];
