//! The certificate with which the proxy speaks for a private registry, in order to add its credential.
//!
//! The registry keeps its real address that way, and so lock files are the same inside as outside.

use std::io;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa, KeyPair,
    KeyUsagePurpose,
};
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter to build")]
pub(super) fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// It is made for one run, and only that run trusts it. Its root signs one certificate, and its key is dropped.
pub(super) struct Identity {
    root: CertificateDer<'static>,
    pub acceptor: TlsAcceptor,
}

impl Identity {
    pub(super) fn for_hosts(hosts: Vec<String>) -> io::Result<Option<Self>> {
        (!hosts.is_empty()).then(|| Self::new(hosts).map_err(io::Error::other)).transpose()
    }

    fn new(hosts: Vec<String>) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        let mut root = CertificateParams::default();
        root.distinguished_name.push(DnType::CommonName, "sayso sandbox");
        root.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        root.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let root = CertifiedIssuer::self_signed(root, KeyPair::generate()?)?;

        let mut server = CertificateParams::new(hosts)?;
        server.distinguished_name.push(DnType::CommonName, "sayso sandbox registries");
        server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        server.use_authority_key_identifier_extension = true;
        let key = KeyPair::generate()?;
        let chain = vec![server.signed_by(&key, &root)?.der().clone()];

        let config = ServerConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()))?;
        Ok(Self { root: root.der().clone(), acceptor: Arc::new(config).into() })
    }

    pub(super) fn roots_with(&self, mut others: Vec<CertificateDer<'static>>) -> Roots {
        others.push(self.root.clone());
        Roots(others)
    }
}

/// The certificates that a confined program trusts.
pub struct Roots(Vec<CertificateDer<'static>>);

impl Roots {
    /// As most tools read them.
    pub fn pem(&self) -> String {
        const BYTES_IN_A_LINE: usize = 48;
        let mut bundle = String::new();
        for certificate in &self.0 {
            bundle += "-----BEGIN CERTIFICATE-----\n";
            bundle.extend(certificate.chunks(BYTES_IN_A_LINE).map(|it| BASE64_STANDARD.encode(it) + "\n"));
            bundle += "-----END CERTIFICATE-----\n";
        }
        bundle
    }

    /// As a JKS key store, since Java reads no PEM. It has no checksum, which is checked only with a password.
    pub(in crate::sandbox) fn java_store(&self) -> Vec<u8> {
        const MAGIC: u32 = 0xfeed_feed;
        const VERSION: u32 = 2;
        const TRUSTED_CERTIFICATE: u32 = 2;
        let text = |text: &str| [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat();
        let mut store = [MAGIC, VERSION, self.0.len() as u32].map(u32::to_be_bytes).concat();
        for (number, certificate) in self.0.iter().enumerate() {
            let (alias, date, length) = (text(&number.to_string()), 0_u64, certificate.len() as u32);
            let kind = TRUSTED_CERTIFICATE.to_be_bytes();
            let entry =
                [&kind[..], &alias, &date.to_be_bytes(), &text("X.509"), &length.to_be_bytes(), certificate];
            store.extend(entry.concat());
        }
        store
    }
}
