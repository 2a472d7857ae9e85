//! The HTTP client: whom it trusts, and how it gets there.

use std::time::Duration;

use reqwest::{Certificate, Client, redirect};

use super::Endpoint;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// `authorities` is PEM text, trusted beside the system's roots.
pub(crate) fn build(endpoint: &Endpoint, authorities: &[String]) -> reqwest::Result<Client> {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but builds everywhere with no extra tool"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = || {
        // A redirect would take the key and the session to an address that the user did not choose.
        let builder = Client::builder()
            .redirect(redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .user_agent(concat!("pi-debrief/", env!("CARGO_PKG_VERSION")));
        if endpoint.is_direct { builder.no_proxy() } else { builder }
    };
    let roots =
        authorities.iter().flat_map(|pem| Certificate::from_pem_bundle(pem.as_bytes())).flatten();
    // A slim container has no roots at all, which reqwest refuses even for plain HTTP.
    builder().tls_certs_merge(roots).build().or_else(|_| builder().tls_certs_only([]).build())
}
