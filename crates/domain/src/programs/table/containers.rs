//! Containers and clusters.

use crate::programs::Role::{Text, Unknown};
use crate::programs::Syntax;
use crate::programs::program::{Outside, Program, program};

/// `config` prints the project's variables, with their values.
const COMPOSE: &str = "ps|ls|logs|top|images|port|version|events -> query;
    -q|--quiet|--services|--profiles only:-q|--quiet|--services|--profiles|-f config -> inspect;
    config|convert -> reveal;
    -v|--volumes|--rmi down|rm -> execute discard;
    -V|--renew-anon-volumes up -> execute discard;
    --push build -> execute publish;
    push|publish -> publish;
    pull -> install;
    run|exec -> execute elsewhere;
    up|down|start|stop|restart|build|kill|rm|create -> execute";

/// A cluster's settings usually name one of these to log in with.
const CLUSTER_LOGINS: &str = "aws aws-iam-authenticator gcloud gke-gcloud-auth-plugin kubelogin";

const MOUNTING: &str = "v|volume=mount mount=mount env-file=read";

pub(super) const ROWS: &[Program] = &[
    // `inspect` and `history` print a container's variables.
    program("docker podman", Unknown)
        .outside(Outside::Always)
        .options("H|host= c|context= config=read l|log-level=")
        .depth(1)
        .mutates()
        .whole_names()
        .effects(
            "also --host|--config -> unsure;
            also run|exec -> elsewhere;
            also container run|exec -> elsewhere;
            -v $ -> inspect;
            ps|images|logs|top|stats|port|version|info|diff|events|search -> query;
            container|image|volume|network|context|buildx|system ls|list|ps|logs|top|stats|df|info -> query;
            volume|network|context inspect -> query;
            --format|-f !--format!={{.state.*}}|-f!={{.state.*}} \
             !any:*}}*{{*|any:*$*|any:{{*?.?onfig* inspect -> query;
            inspect|history -> reveal;
            container|image|service|secret inspect|history -> reveal;
            volume rm|remove|prune -> discard destroy;
            --volumes|-a|--all system prune -> discard destroy;
            system reset -> discard destroy;
            container|image|network|system|builder|buildx|pod|stack|service rm|remove|prune -> discard;
            rm|rmi -> discard;
            push -> publish;
            image|manifest push -> publish;
            --push|-o|--output build|buildx -> execute publish;
            pull -> install;
            image pull -> install;
            stop|kill|restart|pause -> system;
            container stop|kill|restart|pause -> system;
            --privileged|--pid|--cap-add|--device|-v=/:*,*docker.sock* run|create|exec -> execute system;
            run|exec|build|buildx|start|create -> execute",
        ),
    program("docker/compose podman/compose", Unknown)
        .options("f|file=read p|project-name= env-file=read profile= project-directory=folder")
        .depth(2)
        .effects(COMPOSE),
    program("docker-compose podman-compose", Unknown)
        .outside(Outside::Always)
        .options("f|file=read p|project-name= env-file=read profile=")
        .depth(1)
        .effects(COMPOSE),
    program("docker/container docker/image docker/volume docker/network docker/system", Text)
        .options("f|force a|all")
        .depth(2),
    program("docker/run podman/run docker/exec podman/exec", Text)
        .options(
            "v|volume=mount env-file=read e|env= w|workdir= u|user= p|publish= name= network= entrypoint= \
             mount=mount i|interactive t|tty d|detach rm init privileged platform=",
        )
        .syntax(Syntax::Ordered)
        .interpreter(),
    program("docker/container/run docker/container/create", Text).options(MOUNTING),
    program("docker/create podman/create docker/compose/run podman/compose/run docker-compose/run", Unknown)
        .options(MOUNTING),
    program("docker/rm docker/rmi docker/kill docker/push docker/system/prune docker/volume/rm", Text)
        .options("f|force a|all")
        .destructive(),
    program("nerdctl", Unknown).outside(Outside::Always).depth(1).mutates(),
    program("kubectl oc", Text)
        .starts(CLUSTER_LOGINS)
        .outside(Outside::Always)
        .options(
            "n|namespace= context= cluster= user= s|server= token= as= kubeconfig=read f|filename=maybe \
             k|kustomize=maybe from-file=maybe from-env-file=read patch-file=read \
             o|output= l|selector= c|container= \
             A|all-namespaces w|watch dry-run=?",
        )
        .depth(1)
        .shares_options()
        .whole_names()
        .effects(
            "also -s|--kubeconfig|--profile*|--cache-dir|--log-*|--enable-*|--output-directory -> unsure;
            get|describe|extract|edit ... ~secret*|*,secret* -> query reveal;
            --raw|--flatten config view -> reveal;
            create token -> reveal;
            -t|--show-token whoami -> reveal;
            cluster-info dump -> query reveal;
            --raw|-f|-k|-o=*-file* get -> unsure;
            get|describe|logs|top|events|explain|version|api-*|cluster-info|wait -> query;
            auth can-i|whoami -> query;
            rollout status|history -> query;
            config view|current-context|get-* -> inspect;
            kustomize ... *:*|*.com/* -> unsure;
            only: kustomize -> build;
            --dry-run=client !--dry-run!=client only:--dry-run|-f|-n|--context apply|create -> query;
            --all|-A|--raw delete -> publish destroy;
            delete ... ~ns|ns/*|namespace*|project*|pv|pv/*|pvc*|persistentvolume* -> publish destroy;
            delete ... ~no|node*|crd*|customresource*|*,* -> publish destroy;
            --prune|--force apply|replace -> publish discard;
            delete|drain -> publish discard;
            apply|create|replace|patch|edit|set|scale|autoscale|rollout|label|annotate|expose -> publish;
            cordon|uncordon|taint|certificate|auth|run|cp -> publish;
            exec -> execute elsewhere;
            attach|debug|port-forward|proxy -> execute",
        ),
    program("kubectl/exec kubectl/run", Text).interpreter(),
    program("kubectl/cp", Unknown),
    program("kubectl/delete kubectl/apply kubectl/drain helm/uninstall", Unknown).destructive(),
    program("helm", Unknown)
        .starts(CLUSTER_LOGINS)
        .outside(Outside::Always)
        .options("n|namespace= kube-context= kubeconfig=read f|values=read set=")
        .depth(1)
        .shares_options()
        .effects(
            "also --post-renderer*|--output-dir|--kubeconfig|--kube-apiserver|--repo|--set-file -> unsure;
            also ... *://* -> unsure;
            template|lint|package -> build;
            get -> query reveal;
            --debug|-o|--output status -> query reveal;
            list|ls|status|history|search|show|inspect -> query;
            version|env -> inspect;
            repo|dependency|dep|plugin list -> inspect;
            repo|dependency|dep|plugin|pull|fetch -> install;
            uninstall|un|delete|del -> publish destroy;
            install|upgrade|rollback|push|test -> publish",
        ),
    program("argocd eksctl", Unknown)
        .outside(Outside::Always)
        .depth(1)
        .effects("... delete -> publish destroy; ... create|sync|set|rollback|upgrade|scale -> publish"),
    program("kind minikube k3d", Unknown)
        .outside(Outside::Always)
        .depth(1)
        .effects("... delete -> discard; get kubeconfig -> reveal; get|status|version -> query"),
];
