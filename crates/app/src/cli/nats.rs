//! The flags with which `relay nats` and `inbox --nats` connect.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::Args;
use sayso_adapters_fs::files;

use super::context::{ENVIRONMENT, folders};
use sayso_adapters_ui::remote::nats::{Credentials, Identity, Settings};

const CREDENTIALS_VARIABLE: &str = "SAYSO_NATS_CREDENTIALS";
const LARGEST_FILE: usize = 64 * 1024;

/// It goes beside an argument whose id is `servers`.
#[derive(Args)]
pub(super) struct Connection {
    /// A file that holds USER:PASSWORD, an NKey seed or NATS's .creds [default: $SAYSO_NATS_CREDENTIALS]
    #[arg(long, value_name = "FILE", requires = "servers")]
    credentials: Option<PathBuf>,
    /// Trust these certificates in place of the system's
    #[arg(long, value_name = "FILE", requires = "servers")]
    tls_ca: Option<PathBuf>,
    /// Show this certificate to the server
    #[arg(long, value_name = "FILE", requires_all = ["servers", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl Connection {
    /// `usual_file` is the name, in the guarded folder, of the credentials to use if no others are given.
    pub(super) fn settings(&self, servers: &str, usual_file: &str) -> Result<Settings> {
        let mut settings = Settings::new(servers)?;
        // The client's own error names no file.
        for file in [&self.tls_ca, &self.tls_cert, &self.tls_key].into_iter().flatten() {
            files::open_regular(file)?;
        }
        settings.credentials = self.credentials(usual_file)?;
        settings.root_certificates.clone_from(&self.tls_ca);
        if let (Some(certificate), Some(key)) = (&self.tls_cert, &self.tls_key) {
            settings.identity = Some(Identity::new(certificate, key));
        }
        Ok(settings)
    }

    fn credentials(&self, usual_file: &str) -> Result<Option<Credentials>> {
        if let Some(file) = &self.credentials {
            return read(file).map(Some);
        }
        if let Some(text) = ENVIRONMENT.get(CREDENTIALS_VARIABLE) {
            return text.parse().map(Some).with_context(|| format!("cannot use ${CREDENTIALS_VARIABLE}"));
        }
        let file = folders()?.config.join("credentials").join(usual_file);
        file.exists().then(|| read(&file)).transpose()
    }
}

fn read(file: &Path) -> Result<Credentials> {
    files::read_text(file, LARGEST_FILE)?.parse().with_context(|| format!("cannot use {}", file.display()))
}
