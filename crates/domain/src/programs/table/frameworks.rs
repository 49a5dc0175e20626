//! The commands of frameworks and migration tools that empty a database. Their other commands run the project's code.

use crate::programs::Role::Unknown;
use crate::programs::program::{Program, program};

const fn framework(names: &'static str, effects: &'static str) -> Program {
    program(names, Unknown).interpreter().effects(effects)
}

macro_rules! ruby {
    () => {
        "... db:drop*|db:reset*|db:purge*|db:truncate_all|db:seed:replant|db:migrate:reset -> execute destroy;
        ... db:schema:load*|db:structure:load|db:setup|ecto.drop|ecto.reset -> execute destroy; "
    };
}

macro_rules! php {
    () => {
        "... migrate:fresh|migrate:refresh|migrate:reset|db:wipe -> execute destroy;
        ... doctrine:*:drop|d:?:d|doctrine:fixtures:load|d:f:l !--append|--dump-sql -> execute destroy; "
    };
}

pub(super) const ROWS: &[Program] = &[
    framework("php", concat!(php!(), "-v only:-v $ -> inspect; first:-l only:-l -> build; execute"))
        .options("r= d="),
    framework("artisan sail console symfony", concat!(php!(), "execute")),
    framework(
        "wp drush",
        "db reset|drop|clean -> execute destroy; site empty -> execute destroy; sql?drop -> execute destroy;
        execute",
    ),
    program("rake mix sbt", Unknown)
        .depth(1)
        .effects(concat!(ruby!(), "deps.get -> install; only: -> named-tasks; execute")),
    framework("rails", concat!(ruby!(), "execute")),
    framework(
        "django-admin manage.py",
        "flush|reset_db|reset_schema -> execute destroy; migrate _ zero -> execute destroy; execute",
    ),
    framework("sequelize sequelize-cli", "db:drop|db:*:undo:all -> execute destroy; execute"),
    framework(
        "typeorm mikro-orm",
        "... schema:drop|schema:fresh|migration:fresh -> execute destroy; execute",
    ),
    framework("knex", "--all migrate:rollback -> execute destroy; execute"),
    framework("flyway liquibase", "... clean|drop-all|dropAll -> execute destroy; execute"),
    framework("diesel sqlx", "database|db drop|reset -> execute destroy; execute"),
    framework("dbmate goose migrate", "... drop|reset -> execute destroy; execute"),
    program("alembic", Unknown).depth(1).effects("downgrade -> execute discard; execute"),
    framework("flask", "... db downgrade -> execute discard; execute"),
    program("prisma drizzle-kit", Unknown).depth(1).effects(
        "migrate reset -> publish destroy;
        --force-reset|--accept-data-loss -> publish destroy;
        migrate deploy|dev -> publish;
        db push|execute|seed -> publish;
        push|migrate $ -> publish;
        generate|validate|format|check -> build",
    ),
];
