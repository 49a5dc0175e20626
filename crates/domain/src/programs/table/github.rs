//! GitHub's command line.

use crate::model::access::Direction;
use crate::programs::Role::{Maybe, Text};
use crate::programs::program::{Outside, Program, program};

pub(super) const ROWS: &[Program] = &[
    program("gh", Maybe(Direction::Read))
        .outside(Outside::Always)
        .options(
            "R|repo= t|title|template= b|body= F|body-file=read q|jq=pattern json= m|message|milestone= \
             l|label= B|base= H|head= S|search= notes= notes-file=read D|dir=fill O|output=write d|draft \
             fill w|web watch log log-failed comments paginate a|assignee= s|state= L|limit= A|author=",
        )
        .depth(2)
        .shares_options()
        .whole_names()
        .effects(
            "also -q -> filter;
            also -R=*/*/*,*:*|--hostname -> unsure;
            auth token|git-credential -> reveal;
            -t|--show-token auth status -> reveal;
            config get *token* -> reveal;
            config get|list -> inspect;
            version -> inspect;
            auth status -> query;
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
