//! Database clients.

use crate::programs::Role::Unknown;
use crate::programs::program::{Outside, Program, Quirk, program};

const fn client(names: &'static str, options: &'static str) -> Program {
    program(names, Unknown).options(options).interpreter()
}

const fn sql_client(names: &'static str, options: &'static str) -> Program {
    client(names, options).quirk(Quirk::ReadsSql)
}

pub(super) const ROWS: &[Program] = &[
    sql_client(
        "psql",
        "c|command=pattern f|file=read h|host= p|port= U|username= d|dbname= F= \
    l|list",
    )
    .effects(
        "also !only:-c|-h|-p|-U|-d|-F|-l|-t|-A|-x|-q|-X|-w|--csv|--no-align|--tuples-only -> unsure;
        -l !-c -> query;
        sql",
    ),
    sql_client("mysql mariadb", "e|execute=pattern h|host= P|port= u|user= D|database= p|password=?")
        .effects(
            "also !only:-e|-h|-P|-u|-D|-p|-N|-B|-s|-t|-E|--batch|--table|--skip-column-names -> unsure; sql",
        ),
    sql_client("sqlite3", "").outside(Outside::Never).effects(
        "also any:-*init|any:-*cmd|any:-A*|any:-*vfs|any:-*append|any:-*zip|any:-*unsafe* -> unsure;
        _ -> sql-words",
    ),
    sql_client("duckdb", "c=pattern s=pattern")
        .outside(Outside::Never)
        .effects("_ -> execute sql-words; execute sql"),
    client("redis-cli valkey-cli", "h= p= n= a= u= eval=").quirk(Quirk::ReadsOwnCommands).effects(
        "... ~flushall|flushdb|shutdown -> publish destroy;
        !only:-h|-p|-n|-a|-u|--raw -> unsure;
        ~ping|info|dbsize|get|mget|keys|scan|type|ttl|exists|hget|hgetall|llen|lrange|smembers -> query;
        _ -> publish",
    ),
    client("mongosh mongo", "eval= f|file=read")
        .quirk(Quirk::ReadsOwnCommands)
        .effects("--eval=*.drop*,*deletemany* -> execute destroy; execute"),
    program("dropdb dropuser", Unknown).effects("publish destroy"),
    program("mysqladmin", Unknown).effects("... drop -> publish destroy"),
    program("createdb pg_restore", Unknown).effects("-c|--clean -> publish destroy; publish"),
    program("mongorestore", Unknown).effects("--drop -> publish destroy; publish"),
    program("pg_isready", Unknown).effects("query"),
];
