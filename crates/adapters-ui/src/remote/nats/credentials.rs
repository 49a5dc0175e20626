//! The ways to sign in to a server.

use std::str::FromStr;

use async_nats::ConnectOptions;

use super::Error;

const JWT_MARK: &str = "BEGIN NATS USER JWT";
const SEED_PREFIX: &str = "SU";
const SEED_LENGTH: usize = 58;

/// An account's secret. It is parsed from `USER:PASSWORD`, a user's NKey seed, or a `.creds` file's text.
#[derive(Clone)]
pub struct Credentials(Kind);

#[derive(Clone)]
enum Kind {
    Password { user: String, password: String },
    Seed(String),
    Jwt(String),
}

impl FromStr for Credentials {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let line = text.trim_start_matches('\u{feff}').trim();
        let kind = match line.split_once(':') {
            _ if text.contains(JWT_MARK) => Kind::Jwt(text.to_owned()),
            _ if line.contains('\n') => return Err(Error::BadCredentials),
            Some((user, password)) if !user.is_empty() => {
                Kind::Password { user: user.to_owned(), password: password.to_owned() }
            }
            None if line.starts_with(SEED_PREFIX) && line.len() == SEED_LENGTH => Kind::Seed(line.to_owned()),
            _ => return Err(Error::BadCredentials),
        };
        Ok(Self(kind))
    }
}

impl std::fmt::Debug for Credentials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Credentials").finish_non_exhaustive()
    }
}

impl Credentials {
    pub(super) fn user(&self) -> Option<&str> {
        match &self.0 {
            Kind::Password { user, .. } => Some(user),
            Kind::Seed(_) | Kind::Jwt(_) => None,
        }
    }

    pub(super) fn options(&self) -> Result<ConnectOptions, Error> {
        match self.0.clone() {
            Kind::Password { user, password } => Ok(ConnectOptions::with_user_and_password(user, password)),
            Kind::Seed(seed) => Ok(ConnectOptions::with_nkey(seed)),
            Kind::Jwt(text) => ConnectOptions::with_credentials(&text).map_err(|_| Error::BadCredentials),
        }
    }
}
