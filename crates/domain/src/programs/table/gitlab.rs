//! GitLab's command line.

use crate::model::access::Direction;
use crate::programs::Role::Maybe;
use crate::programs::program::{Outside, Program, program};

pub(super) const ROWS: &[Program] = &[program("glab", Maybe(Direction::Read))
    .options("R|repo= F|output= hostname= with-variables")
    .outside(Outside::Always)
    .depth(2)
    .shares_options()
    .whole_names()
    .mutates()
    .effects(
        "also -R=*.*/*,*:*|--hostname -> unsure;
        also ... *://* -> unsure;
        -t|--show-token auth status -> reveal;
        --with-variables -> query reveal;
        variable get|export|list -> query reveal;
        config get ... *token* -> reveal;
        version -> inspect;
        only: auth status -> query;
        repo|release|issue|mr delete -> publish destroy;
        repo transfer -> publish destroy;
        mr checkout -> query record;
        repo clone -> install;
        ci|release|repo artifact|download|archive -> unsure;
        mr|issue|ci|repo|release view|list|ls|diff|status|get|trace|search|approvers|issues -> query;
        mr|issue|ci|repo|release|variable _ -> publish",
    )];
