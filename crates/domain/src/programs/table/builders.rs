//! Task runners, build systems, compilers and linters that have no file of their own here.

use crate::model::access::Direction;
use crate::programs::Role::{Maybe, Search, Text, Unknown};
use crate::programs::Syntax;
use crate::programs::program::{Program, program};

const fn runner(names: &'static str) -> Program {
    program(names, Maybe(Direction::Both))
        .options(
            "C|directory=folder!harmless f|file|makefile=read I|include-dir=search j|jobs=? \
             s|silent!harmless k|keep-going n|dry-run B|always-make no-print-directory",
        )
        .depth(1)
        .shares_options()
}

pub(super) const ROWS: &[Program] = &[
    runner("make gmake")
        .effects("also -f=-,/*,*..* -> unsure; only:-C|-f|-j|-s|-k|-n|-B|--no-print-directory -> tasks"),
    runner("just task").options("f|justfile=read d|working-directory=folder n|dry-run q|quiet").effects(
        "also -f -> unsure;
        -- -> execute;
        -l|--list*|--summary only:-l|--list*|--summary $ -> inspect;
        only:-q|-n|--silent -> named-tasks;
        execute",
    ),
    program("mise", Unknown).options("C|cd=folder q|quiet").depth(1).shares_options().effects(
        "tasks|task $ -> inspect;
        tasks|task ls|info|deps -> inspect;
        ls|list|current|which|where|version|doctor -> inspect;
        ls-remote|latest|outdated|search|registry -> query;
        env|e -> reveal;
        set $ -> reveal;
        install|i|use|u|upgrade|up|uninstall|prune|plugins|self-update -> install;
        implode -> system;
        ... ::: -> unsure;
        !--shell|-s|--tool|-t -> task",
    ),
    program("mise/run mise/r", Unknown)
        .depth(2)
        .effects("... ::: -> unsure; --shell|-s|--tool|-t -> execute; task"),
    program("cmake", Unknown)
        .options("S=search B=fill G= D= t|target= config= preset= j|parallel=?")
        .effects(
            "--install -> system;
        -E|-P|-C|--toolchain|--workflow|any:-- -> execute;
        -D=*launcher*,*compiler=*,*compiler:*,*include*,*command*,*toolchain*,*program* -> execute;
        any:*install*|any:*deploy*|any:*publish*|any:*upload* -> execute;
        build",
        ),
    program("ctest", Unknown).options("R= E= L= j= C= test-dir=folder preset= timeout=").effects(
        "only:-R|-E|-L|-j|-C|-V|-N|--test-dir|--preset|--timeout|--output-on-failure|--rerun-failed -> build",
    ),
    program("ninja", Unknown).options("C=folder j= k= v n").effects("only:-C|-j|-k|-v|-n -> tasks"),
    program("meson", Unknown)
        .depth(1)
        .effects("install -> system; only:-C|-j|-v|--buildtype setup|compile|test -> build"),
    program("bazel bazelisk", Unknown).depth(1).effects(
        "also --run_under|--*_env|--*command*|--*helper*|--remote*|--bes* -> unsure;
        build|test|coverage|query|cquery|info|clean -> build;
        run -> execute",
    ),
    // A label such as `//app:test` is no path.
    program("bazel/build bazel/test bazel/coverage bazelisk/build bazelisk/test bazelisk/coverage", Text)
        .options(
            "c|compilation_mode= config= j|jobs= k|keep_going verbose_failures test_output= test_filter= \
             runs_per_test= nocache_test_results profile=write explain=write target_pattern_file=read",
        )
        .mutates()
        .effects(
            "also !only:-c|--config|-j|-k|--verbose_failures|--test_output|--test_filter|--runs_per_test|\
             --nocache_test_results|--profile|--explain -> unsure",
        ),
    program("zig", Unknown).depth(1).effects(
        "version|env|targets -> inspect;
        only:--check|--summary build $ -> build;
        only:--summary build -> tasks;
        only:--check|--test-filter test|fmt|ast-check -> build;
        fetch -> install;
        run -> execute",
    ),
    program("stack cabal", Unknown).depth(1).effects(
        "upload -> publish;
        install|update -> install;
        only:--fast|--pedantic|-j|-v build|test|bench|haddock|check|clean -> build;
        run|exec|repl|ghci -> execute",
    ),
    program("dart flutter", Unknown).depth(1).effects(
        "pub publish -> publish;
        pub deps -> inspect;
        pub outdated -> query;
        pub add|get|remove|upgrade|downgrade|global -> install;
        install|uninstall -> install;
        test|analyze|format|fix|doc|compile|build|clean|gen-l10n -> build;
        run -> execute",
    ),
    program("buf", Unknown)
        .options("w|write d|diff exit-code")
        .depth(1)
        .shares_options()
        .effects("push -> publish; only:-w|-d|--exit-code lint|format|build $ -> build; generate -> execute"),
    program("mvn mvnw", Unknown)
        .options(
            "f|file=read pl|projects= P= T|threads= am amd B|batch-mode q|quiet o|offline U e X ntp fae v \
             DskipTests=? Dtest=?",
        )
        .syntax(Syntax::SingleDash)
        .depth(1)
        .shares_options()
        .effects(
            "also any:-D*deploy*=true|any:-D*publish*=true|any:-D*push*=true -> publish;
            also !only:-f|-pl|-P|-T|-am|-amd|-B|-q|-o|-U|-e|-X|-ntp|-fae|-v|-DskipTests|-Dtest|-DskipITs|\
             -Dit.test|-Dmaven.test.skip|--no-transfer-progress -> unsure;
            -v $ -> inspect;
            dependency:tree|dependency:list|help:effective-pom $ -> build;
            ... *:*:* -> execute;
            named-tasks",
        ),
    program("gradle gradlew", Unknown)
        .options(
            "p|project-dir=folder x|exclude-task= tests= console= q|quiet i|info s|stacktrace offline \
             no-daemon continue parallel rerun-tasks",
        )
        .depth(1)
        .shares_options()
        .effects(
            "also !only:-p|-x|--tests|--console|-q|-i|-s|--offline|--no-daemon|--continue|--parallel|\
             --rerun-tasks -> unsure;
            also any:-I*|any:-D*|any:-P*|any:-b*|any:-c*|--init-script|--include-build -> unsure;
            also --scan|--publish*|--push* -> publish;
            tasks|projects|dependencies|*:dependencies $ -> build;
            named-tasks",
        ),
    program("dotnet", Unknown).depth(1).shares_options().effects(
        "also any:-p*|any:/p*:*|--property|any:-t*|any:/t*:*|any:@*|any:-e|--environment -> unsure;
        --info|--list-sdks|--list-runtimes $ -> inspect;
        build|test|format|pack|clean -> build;
        list -> inspect;
        nuget push|delete -> publish;
        ef database drop -> publish destroy;
        ef database update -> publish;
        restore|add|remove|tool|workload -> install;
        execute",
    ),
    program("gem bundle composer", Unknown).options("U|upgrade").depth(1).shares_options().effects(
        "push|yank -> publish;
        install|add|require|update|remove|uninstall|create-project -> install;
        only:-l|--local|--installed|--tree list|show|info|validate|contents -> inspect;
        only: outdated|search|audit -> query;
        test -> build",
    ),
    program("jekyll", Unknown)
        .options("d|destination=fill")
        .interpreter()
        .effects("also build|b -> emptied; execute"),
    program("gcc g++ cc c++ clang clang++ rustc", Search)
        .options(
            "o=write I=search L=search D= l= x= W=? f=? O=? g=? m=? c S E std=? pedantic shared static \
             pthread",
        )
        .mutates()
        .effects(
            "any:-*wrapper*|any:-*plugin*|any:-B*|any:-*specs*|any:@*|any:-X*|any:-*ld-path* -> execute;
            any:-fuse-ld=*/*|any:*linker*|any:*link-arg*|any:-Z*|any:+*/*|--config|--extern -> execute;
            build",
        ),
    program("javac kotlinc", Unknown)
        .effects("any:-J*|any:@*|any:-*processor*|any:-Xplugin* -> execute; build"),
    program(
        "shellcheck shfmt hadolint yamllint actionlint clang-format clang-tidy rspec rubocop phpunit \
         phpstan swiftlint ktlint stylua taplo typos codespell tflint",
        Unknown,
    )
    .effects("any:-*load*|any:-*shellcheck*|any:-*pyflakes*|any:-*extra-arg* -> execute; build"),
];
