//! The short options that take a secret.

/// A short option whose value is a secret, for some program.
#[derive(Clone, Copy)]
pub(super) struct SecretOption {
    pub spelling: &'static str,
    /// Whether the value may be the next word. In `mysql -p shop` that is the database.
    pub may_be_apart: bool,
}

/// The option that takes a secret once `word` has been seen in a command.
pub(super) fn secret_option(word: &str) -> Option<SecretOption> {
    let joined = |spelling| Some(SecretOption { spelling, may_be_apart: false });
    let either = |spelling| Some(SecretOption { spelling, may_be_apart: true });
    match word {
        "mysql" | "mysqldump" | "mysqladmin" | "mariadb" | "mariadb-dump" | "7z" | "unrar" => joined("-p"),
        "sshpass" | "login" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "twine" => either("-p"),
        "zip" | "unzip" | "sqlcmd" | "mosquitto_pub" | "mosquitto_sub" | "ipmitool" => either("-P"),
        "redis-cli" | "valkey-cli" | "http" | "https" | "xh" => either("-a"),
        "ldapsearch" | "ldapadd" | "ldapmodify" => either("-w"),
        "curl" | "secret" => either("-b"),
        "ssh-keygen" => either("-N"),
        _ => None,
    }
}
