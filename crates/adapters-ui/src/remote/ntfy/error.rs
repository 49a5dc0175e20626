//! What can go wrong with an ntfy server.

/// Why the relay cannot use a server. No message holds a token or a ticket.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant means")]
pub enum Error {
    #[error("the server must be a URL such as https://ntfy.example.com, with no password or query in it")]
    BadServer,
    #[error("a topic has 1 to 56 letters, digits, `-` and `_`")]
    BadTopic,
    #[error("the token must be one ntfy access token, such as `ntfy token add` prints")]
    BadToken,
    #[error("the ntfy server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the ntfy server does not accept the token")]
    UnknownToken,
    #[error("the ntfy server does not let {who} {action} the topic {topic}")]
    Forbidden { who: &'static str, action: &'static str, topic: String },
    #[error("no ntfy server answers at this URL: give the server's own address, without a topic")]
    NotFound,
    #[error(
        "the ntfy server has had too many requests from this address: wait a minute, or raise its rate limit"
    )]
    RateLimited,
    #[error("the ntfy server answered with status {0}")]
    Status(u16),
    #[error(
        "anyone who knows the topic's name can read it, and so approve: that includes an agent that \
         learns it. Close the topic on the server, or set up with --accept-open-topic"
    )]
    OpenTopic,
    #[error(
        "this token can read the topic, so an agent that got hold of it could approve its own asks. \
         Use an account that can only write to the topic"
    )]
    TokenCanApprove,
    #[error("the system gives no random numbers")]
    NoRandomness,
}
