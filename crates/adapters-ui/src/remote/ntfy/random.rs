//! The cryptography that the client and the tickets share.

use rustls::crypto::CryptoProvider;

use super::Error;

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far lighter to build")]
pub(super) fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// 128 bits from the system's generator.
pub(super) fn random_name() -> Result<String, Error> {
    let mut bytes = [0; 16];
    cryptography().secure_random.fill(&mut bytes).map_err(|_| Error::NoRandomness)?;
    Ok(hex::encode(bytes))
}
