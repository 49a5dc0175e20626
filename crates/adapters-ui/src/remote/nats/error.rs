//! What can go wrong in connecting to a NATS server.

/// Why a server cannot be used. No message holds a credential.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("the server must be a URL such as tls://nats.example.com:4222 or nats://localhost")]
    BadServer,
    #[error("a server's URL may hold no user, password or token: put them in a file of credentials")]
    CredentialsInUrl,
    #[error("credentials are USER:PASSWORD on one line, a user's NKey seed, or the text of a .creds file")]
    BadCredentials,
    #[error("the NATS server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the NATS server does not accept the credentials")]
    Unauthorized,
    #[error("the NATS server needs credentials, and none were given")]
    NoCredentials,
    #[error(
        "the NATS server's certificate is from an authority that is not trusted: give the file of its CA"
    )]
    UnknownAuthority,
    #[error("the NATS server's certificate is for another host name than the one in its URL")]
    OtherHostName,
    #[error("the NATS server does not let this account receive answers under its name: {0}")]
    Forbidden(String),
    #[error("the thread for NATS cannot be started: {0}")]
    Thread(#[from] std::io::Error),
}
