//! The HTTP client, and how it gets to the server.

use std::time::Duration;

use reqwest::{Client, redirect};

use super::fault::Fault;
use super::{Endpoint, trust};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// `authorities` is PEM text, trusted beside the system's roots.
pub(super) fn build(endpoint: &Endpoint, authorities: &[String]) -> Result<Client, Fault> {
    let tls = trust::config(authorities).map_err(|error| Fault::untrusted(&error.to_string()))?;
    // A redirect would take the key and the session to an address that the user did not choose.
    let builder = Client::builder()
        .tls_backend_preconfigured(tls)
        .redirect(redirect::Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .user_agent(concat!("pi-debrief/", env!("CARGO_PKG_VERSION")));
    let builder = if endpoint.is_direct { builder.no_proxy() } else { builder };
    builder.build().map_err(Fault::of_transport)
}
