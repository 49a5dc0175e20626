//! Python's interpreters, package managers and tools.

use crate::programs::Role::{Search, Unknown, Write};
use crate::programs::program::{Program, program};

const fn manager(names: &'static str) -> Program {
    program(names, Unknown)
        .options("requirement=read directory=folder U|upgrade q|quiet")
        .depth(1)
        .shares_options()
}

/// A virtual environment is often named `.env`, and to leave it out is not to read it.
const EXCLUDING: &str = "exclude= extend-exclude= ignore= ignore-paths=";

pub(super) const ROWS: &[Program] = &[
    program("python pypy", Unknown).options("c= m= W= X= u B E I O s S q v").interpreter().effects(
        "-V only:-V $ -> inspect;
            also *manage.py flush|reset_db|reset_schema -> destroy;
            also *manage.py migrate _ zero -> destroy;
            also *setup.py ... upload -> publish;
            also *manage.py ... any:--py*|any:--pd* -> unsure;
            first:manage.py|./manage.py _ test|check -> build;
            first:-m only:-m !-m!=venv _ $ -> build;
            first:-m only:-m !-m!=build $ -> build;
            module",
    ),
    manager("pip pip3 pipx").effects(
        "also --python|--log*|--proxy|--*index-url|-i|--find-links -> unsure;
        --break-system-packages|--user install|uninstall -> install system;
        install|uninstall|download|wheel|upgrade*|inject|reinstall*|lock -> install;
        index -> query;
        list|show|freeze|check|inspect -> inspect;
        config list|get|debug -> reveal",
    ),
    manager("uv poetry pipenv pdm").effects(
        "also --*index*|--python=*/*|-p=*/*|--config-file -> unsure;
        --system|--break-system-packages pip install|uninstall|sync -> install system;
        pip list|show|freeze|tree|check -> inspect;
        python|tool|env list|find|dir|info -> inspect;
        pip|python|tool install|uninstall|sync|compile|upgrade -> install;
        --check only:--check lock $ -> build;
        add|remove|sync|lock|install|uninstall|update|venv -> install;
        self -> install system;
        auth token -> reveal;
        config ... *token*|*basic* -> reveal unsure;
        --list config -> reveal;
        only:--short version $ -> inspect;
        tree|show|graph|list -> inspect;
        build|check|format -> build;
        --build publish -> build publish;
        publish -> publish",
    ),
    program("uv/build poetry/build", Unknown)
        .options("o|out-dir|output=fill")
        .effects("also --clear|--clean -> emptied"),
    program("pdm/build", Unknown).options("d|dest=fill").effects("also !--no-clean -> emptied"),
    program("uv/pip uv/tool", Unknown).depth(2),
    manager("conda mamba micromamba").effects(
        "env remove -> discard;
        --all remove|uninstall -> discard;
        env list -> inspect;
        only:-n|--name|--json list -> inspect;
        only:-e|--envs|--base info -> inspect;
        only:--json search -> query;
        env create|update -> install;
        install|create|update|upgrade|remove|uninstall -> install",
    ),
    program("hatch pixi rye", Unknown).depth(1).effects(
        "publish|upload -> publish; add|remove|install|sync|update -> install; build|test|fmt|lint -> build",
    ),
    program("flit maturin", Unknown).depth(1).effects("publish|upload -> publish; build -> build"),
    program("twine", Unknown).depth(1).effects("upload -> publish; check -> build"),
    // Pytest empties the folder that `--basetemp` names.
    program("pytest py.test", Unknown)
        .options("k= m= n= p= W= tb= x v q s l lf ff ignore= ignore-glob=")
        .effects(
            "also --basetemp|-o=*basetemp*|--override-ini=*basetemp* -> discard;
            also --pastebin -> publish;
            also --pdb|--pdbcls|--trace|--tx -> unsure;
            build",
        ),
    program("ruff", Unknown)
        .options(EXCLUDING)
        .depth(1)
        .shares_options()
        .effects("check|format|clean -> build; rule|linter|version|config -> inspect"),
    program(
        "mypy pyright basedpyright ty black isort flake8 pylint pyflakes pycodestyle bandit yapf \
         unittest py_compile compileall doctest",
        Unknown,
    )
    .options(EXCLUDING)
    .effects(
        "also --install-types -> install;
        also --init-hook|--evaluation|--python-executable|--pythonpath -> unsure;
        build",
    ),
    program("json.tool", Unknown).effects("_ _ -> edit; inspect"),
    program("coverage", Unknown).depth(1).effects("report|html|xml|json|combine|erase -> build"),
    program("coverage/run", Unknown)
        .options(
            "m|module= a|append branch concurrency= context= data-file=write include= omit= L|pylib \
             p|parallel-mode source= timid rcfile=read",
        )
        .interpreter()
        .effects("module"),
    program("mkdocs", Unknown).options("d|site-dir=fill").depth(1).shares_options().effects(
        "also build -> emptied; only:-c|--clean|-s|--strict|-q|-v build $ -> build;
        gh-deploy -> execute publish; execute",
    ),
    // `-M clean` empties the output folder.
    program("sphinx-build", Write)
        .options("b|builder= M= j|jobs= D|define= a|write-all E|fresh-env n|nitpicky v q W T keep-going")
        .leading(&[Search])
        .mutates()
        .effects("only:-b|-M|-j|-a|-E|-n|-v|-q|-W|-T|--keep-going !-M=clean _ _ $ -> build; execute"),
    program("tox nox", Unknown)
        .options("e|s|session=pattern p|parallel q v r")
        .effects("only:-e|-p|-q|-v|-r $ -> environments; execute environments"),
    program("pre-commit", Unknown)
        .depth(1)
        .effects("!-c|--config run -> build; install*|autoupdate -> install"),
];
