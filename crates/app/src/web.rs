//! The one place where HTTP clients are set up.

use reqwest::redirect::Policy;
use url::{Host, Url};

/// A client for one address, which follows no redirect unless told to.
pub fn client_for(url: &Url) -> reqwest::ClientBuilder {
    // This fails only where it is installed already.
    #[expect(deprecated, reason = "ring is the one provider that the workspace builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut client = reqwest::Client::builder()
        .redirect(Policy::none())
        .user_agent(concat!("seqthink/", env!("CARGO_PKG_VERSION")));
    if url.scheme() == "http" {
        // Reading the system's certificates is slow, and fails where there are none.
        client = client.tls_certs_only([]);
    }
    let is_local = url.host().is_some_and(|host| is_loopback(&host));
    if is_local { client.no_proxy() } else { client }
}

pub fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

/// The innermost cause. Unlike reqwest's own message, it holds no URL, which may hold a key.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    let said = root.to_string();
    seqthink_core::text::line(said.split(" for url (").next().unwrap_or_default(), 300)
}
