//! JavaScript's runtimes, package managers and tools.

use crate::programs::Role::Unknown;
use crate::programs::program::{Program, program};

macro_rules! manager_options {
    ($own:literal) => {
        concat!(
            "s|silent!harmless registry= userconfig=read script-shell=script g|global f|force D|save-dev \
             r|recursive y|yes if-present workspaces frozen-lockfile ignore-scripts v|version ",
            $own
        )
    };
}

macro_rules! manager_effects {
    ($own:literal) => {
        concat!(
            "also --registry|--node-options|--config*|--userconfig|--globalconfig|--git|--shell* -> unsure;
            -v $ -> inspect;
            test|t|tst|pack -> build;
            start|stop|restart|node -> execute;
            -g install|i|add|update|up|upgrade|remove|rm|uninstall|un|link -> install system;
            global add|remove|upgrade -> install system;
            install|i|add|ci|update|up|upgrade|remove|rm|uninstall|un|dedupe|prune|rebuild|link -> install;
            unlink|fetch|import|create|init|install-test|it|install-ci-test|cit -> install;
            audit fix -> install;
            --fix audit -> install;
            view|info|show ... *:*|*.tgz -> unsure;
            audit|outdated|view|info|show|search|whoami|ping -> query;
            ls|list|ll|la|why|explain|root|prefix|bin|licenses|query -> inspect;
            token -> reveal;
            config|c|get ... ~*auth*|*token*|*password*|*key* -> reveal unsure;
            config get registry|prefix|cache|store-dir|nodeLinker|node-linker $ only:-g -> inspect;
            pkg get -> inspect;
            only: version $ -> inspect;
            unp|unpu|unpub|unpubl|unpubli|unpublis|unpublish -> publish destroy;
            pu|pub|publ|publi|publis|publish|deprecate|dist-tag|owner|access -> publish;
            npm publish -> publish; ",
            $own
        )
    };
}

const RUNNING_TASKS_BY_NAME: &str = manager_effects!(
    "$ -> install;
    workspace _ add|remove|upgrade|up -> install;
    workspace _ run -> task;
    workspace _ -> tool-or-task;
    workspaces list|info -> inspect;
    config|c|set|cache|store|env|setup|self-update|version|docs|recursive|multi|m -> unsure;
    tool-or-task"
);

pub(super) const ROWS: &[Program] = &[
    program("node nodejs tsx ts-node", Unknown)
        .options(
            "e|eval= p|print= r|require=maybe import=maybe env-file=read input-type= test watch inspect=? \
             no-warnings",
        )
        .interpreter()
        .whole_names()
        .effects(
            "-v only:-v $ -> inspect;
            ace migration:fresh|migration:refresh|migration:reset|db:wipe -> execute destroy;
            first:--test only:--test*|--no-warnings|--experimental-strip-types !--test-reporter* -> build;
            first:--check|-c only:--check|-c _ $ -> build;
            execute",
        ),
    program("deno bun", Unknown)
        .options("e|eval= env-file=read")
        .interpreter()
        .depth(1)
        .shares_options()
        .effects(
            "also -e|-p|--print|--preload|-r|--require|--import -> execute;
        also ... *://*|npm:*|jsr:*|data:* -> install;
        -v only:-v $ -> inspect;
        test|check|lint|fmt|bench|build|doc|coverage -> build;
        -g|--global install|i|add|remove -> install system;
        install|i|add|remove|rm|update|upgrade|link|create|init|cache -> install;
        pm ls -> inspect;
        publish|deploy -> publish;
        execute",
        ),
    // Each of these takes another's option for a flag, and its value for the subcommand.
    program("npm", Unknown)
        .options(manager_options!("C|prefix=folder!harmless w|workspace=!harmless tag= loglevel="))
        .depth(1)
        .shares_options()
        .effects(manager_effects!("")),
    program("pnpm", Unknown)
        .options(manager_options!(
            "C|prefix|dir=folder!harmless F|filter=!harmless w|workspace-root!harmless tag= loglevel= \
             parallel stream reporter= no-bail"
        ))
        .depth(1)
        .shares_options()
        .effects(RUNNING_TASKS_BY_NAME),
    program("yarn", Unknown)
        .options(manager_options!("cwd=folder!harmless"))
        .depth(1)
        .shares_options()
        .effects(RUNNING_TASKS_BY_NAME),
    program("npm/run npm/run-script pnpm/run yarn/run bun/run deno/task", Unknown)
        .depth(2)
        .effects("$ -> inspect; task"),
    program("npm/publish npm/unpublish pnpm/publish yarn/publish", Unknown).destructive(),
    program("jest vitest mocha", Unknown)
        .options("t|testNamePattern= g|grep= coverage.reportsDirectory=fill")
        .effects(
            "also -n|--node-option|any:*data:*|any:--exec*|any:--poolOptions* -> unsure;
            init -> unsure;
            build emptied",
        ),
    program("typedoc", Unknown).options("out|html=fill").effects("build emptied"),
    program(
        "tsc tsgo vue-tsc svelte-check eslint prettier oxlint stylelint markdownlint markdownlint-cli2 \
         knip ava esbuild",
        Unknown,
    )
    .options("ignore-pattern=")
    .effects("also --init|--serve*|any:*data:* -> unsure; build"),
    program("webpack rollup tsup", Unknown).options("o|output-path=fill d|out-dir=fill").effects(
        "also --output-clean*|--clean -> emptied;
        -p|--plugin|--configPlugin|--onSuccess|any:*data:* -> execute;
        serve -> execute;
        build",
    ),
    program("biome dprint", Unknown).depth(1).effects("check|lint|format|fmt|ci -> build"),
    program("vite next nuxt nuxi astro ng svelte-kit react-scripts parcel", Unknown)
        .options("outDir|output-path=fill")
        .depth(1)
        .shares_options()
        .effects(
            "build|lint|check|typecheck|test -> build emptied; deploy -> publish; add -> install; execute",
        ),
    program("playwright cypress", Unknown)
        .options("output=fill")
        .depth(1)
        .shares_options()
        .effects("also --record -> publish; test|run -> build emptied; install* -> install; execute"),
    program("turbo", Unknown)
        .options("F|filter= cwd=folder concurrency= force continue no-daemon output-logs= affected")
        .depth(1)
        .shares_options()
        .effects(
            "also --api|--token|--login -> unsure; ls -> inspect; run $ -> inspect; run -> tasks; tasks",
        ),
    program("nx", Unknown)
        .options("t|target|targets= p|projects= c|configuration= base= head= parallel=? all")
        .depth(1)
        .shares_options()
        .effects(
            "also --command*|--args -> unsure;
            show|report|list -> inspect;
            -t=*deploy*,*publish*,*release* -> execute publish;
            -t !-t!=build,test,lint,typecheck,e2e run-many|affected $ -> build;
            run -> task;
            task",
        ),
    program("semantic-release release-it np gh-pages", Unknown).effects("execute publish"),
    program("changeset", Unknown).depth(1).effects("publish -> execute publish; execute"),
];
