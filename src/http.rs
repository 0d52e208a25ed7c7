//! The one place where HTTP clients are set up.

use std::time::Duration;

/// A client builder with TLS ready, the system's roots, and a bound on connecting.
pub fn client() -> reqwest::ClientBuilder {
    install_tls();
    reqwest::Client::builder()
        .user_agent(concat!("verbatim/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
}

/// Gives rustls its cryptography, which every TLS connection in the process needs.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum ciphers, but builds in seconds and needs no CMake"
)]
pub fn install_tls() {
    // An error only says that a provider is installed already.
    let _ = rustls::crypto::ring::default_provider().install_default();
}
