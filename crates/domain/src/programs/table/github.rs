//! GitHub's command line.

use crate::model::access::Direction;
use crate::programs::Role::{Maybe, Text};
use crate::programs::program::{Outside, Program, program};

const fn subcommand(names: &'static str, options: &'static str) -> Program {
    program(names, Maybe(Direction::Read)).options(options)
}

pub(super) const ROWS: &[Program] = &[
    program("gh", Maybe(Direction::Read))
        .outside(Outside::Always)
        .options(
            "R|repo= title= template= body= body-file=read q|jq=pattern json= milestone= label= \
             base= head= search= notes= notes-file=read dir=fill output=write assignee= state= limit= \
             author= draft fill web watch log log-failed comments",
        )
        .depth(2)
        .shares_options()
        .whole_names()
        .effects(
            "also -q -> filter;
            also -R=*/*/*,*:*|--hostname!=github.com -> unsure;
            auth token|git-credential -> reveal;
            -t|--show-token auth status -> reveal;
            config get ... *token* -> reveal;
            config get git_protocol|editor|prompt|pager|browser|user $ -> inspect;
            config list -> inspect;
            version -> inspect;
            only:-a|-h|--json|-q auth status -> query;
            search|status -> query;
            repo|release|issue|gist|project|codespace|secret delete|delete-* -> publish destroy;
            --visibility repo edit -> publish destroy;
            --force repo sync -> publish destroy;
            -f|--force pr checkout|co -> query discard;
            pr checkout|co -> query record;
            repo|gist clone -> install;
            run|release download -> unsure;
            pr|issue|run|workflow|repo|release|label|cache|ruleset|secret|variable|gist|project|org \
             view|list|ls|status|diff|checks|watch|check|get|*-list -> query;
            pr|issue|run|workflow|repo|release|label|cache|secret|variable|gist|project|ssh-key|gpg-key _ \
             -> publish",
        ),
    // A letter means something else to each subcommand, so only their own rows list one.
    subcommand("gh/pr/list gh/issue/list", "a= A= B= H= l= L= m= s= S= t= d w"),
    subcommand("gh/pr/view gh/issue/view", "t= c w"),
    subcommand("gh/pr/create gh/issue/create", "a= b= B= F=read H= l= m= t= T= d f w"),
    subcommand("gh/pr/edit gh/issue/edit gh/pr/comment gh/issue/comment", "b= F=read t="),
    subcommand("gh/pr/review", "b= F=read a c r"),
    subcommand("gh/release/create gh/release/edit", "F=read n= t= d p"),
    subcommand("gh/release/download gh/run/download", "D=fill O=write p="),
    subcommand("gh/run/list", "b|branch= c|commit= e|event= L= s|status= t= u|user= w|workflow= a"),
    subcommand("gh/auth/status", "h|hostname= a|active t|show-token"),
    subcommand("gh/config/get gh/config/list", "h|host="),
    program("gh/search", Text).depth(2),
    // Fields make it a POST, unless a method is given. GraphQL is always one, so its text decides.
    program("gh/api", Text)
        .options(
            "X|method= f|raw-field= F|field=data H|header= input=read q|jq=pattern t|template= paginate \
             slurp silent i|include cache=",
        )
        .depth(1)
        .destructive()
        .effects(
            "also ... ~http*://* -> unsure;
            -X=delete -> publish destroy;
            -H=*method* -> publish;
            --input|-f=*mutation*|-F=*mutation*,*@* graphql -> publish;
            graphql -> query;
            -X!=get,head -> publish;
            !-X -f|-F|--input -> publish;
            query",
        ),
    program("gh/pr/merge gh/pr/close gh/repo/delete gh/release/delete gh/issue/delete gh/auth/token", Text)
        .destructive(),
    program("gh/alias gh/extension", Text)
        .depth(2)
        .interpreter()
        .effects("list -> inspect; install|upgrade -> install"),
];
