//! The `Host` and `Origin` checks, which keep a web page from calling through its visitor's browser.
//!
//! rmcp has its own, but they would come after the token check and could not name the setting.

use std::net::IpAddr;

use axum::http::header::{HOST, ORIGIN};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use seqthink_app::web::is_loopback;
use seqthink_core::text;
use url::{Host, Url};

use super::refusal::Refusal;

pub struct HostAllowlist {
    pub listening_on: IpAddr,
    /// As [`host_name`] gives them.
    pub hosts: Vec<Host>,
    /// As [`origin`] gives them.
    pub origins: Vec<String>,
}

impl HostAllowlist {
    pub fn check(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let sent = headers.get(HOST);
        let own = sent.and_then(|host| Url::parse(&format!("http://{}", host.to_str().ok()?)).ok());
        let Some(own) = own.filter(|own| own.host().is_some_and(|host| self.is_ours(&host))) else {
            return Err(not_allowed("Host", sent, "--allow-host"));
        };
        let is_allowed = |sent: &HeaderValue| {
            let page = sent.to_str().ok().and_then(|it| Url::parse(it).ok());
            page.is_some_and(|page| self.is_allowed_page(&page, &own))
        };
        match headers.get_all(ORIGIN).iter().find(|sent| !is_allowed(sent)) {
            Some(sent) => Err(not_allowed("Origin", Some(sent), "--allow-origin")),
            None => Ok(()),
        }
    }

    /// Only a name can be rebound, so a server on every address takes any address as its own.
    fn is_ours(&self, host: &Host<&str>) -> bool {
        let is_bound = |it| self.listening_on.is_unspecified() || self.listening_on == it;
        is_loopback(host) || address(host).is_some_and(is_bound) || self.is_named(host)
    }

    fn is_named(&self, host: &Host<&str>) -> bool {
        self.hosts.iter().any(|name| name == host)
    }

    fn is_allowed_page(&self, page: &Url, own: &Url) -> bool {
        let is_our_page = page.host().zip(own.host()).is_some_and(|(host, own_host)| {
            let is_same_host = host == own_host || (is_loopback(&host) && is_loopback(&own_host));
            (is_same_host && page.port() == own.port())
                || (self.is_named(&host) && page.port().is_none())
        });
        is_our_page || self.origins.contains(&origin_of(page))
    }
}

fn address(host: &Host<&str>) -> Option<IpAddr> {
    match *host {
        Host::Domain(_) => None,
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}

fn not_allowed(header: &str, sent: Option<&HeaderValue>, flag: &str) -> Refusal {
    let sent = String::from_utf8_lossy(sent.map_or(&[], HeaderValue::as_bytes));
    let why = format!(
        "The {header} {:?} is not allowed. If it is yours, start `seqthink serve` with {flag}.",
        text::line(&sent, 100)
    );
    Refusal::new(StatusCode::FORBIDDEN, why)
}

/// Reads a value of `--allow-host`. A scheme, port or path that came along plays no part.
pub fn host_name(text: &str) -> Result<Host, String> {
    let name = text.split_once("://").map_or(text, |(_, rest)| rest);
    let url = Url::parse(&format!("http://{name}")).ok().filter(|_| !name.contains('*'));
    url.and_then(|url| Some(url.host()?.to_owned()))
        .ok_or_else(|| format!("--allow-host takes a name such as mcp.example.com, not {text:?}"))
}

/// Reads a value of `--allow-origin`.
pub fn origin(text: &str) -> Result<String, String> {
    let url = Url::parse(text).ok().filter(|url| url.has_host() && !text.contains('*'));
    url.as_ref().map(origin_of).ok_or_else(|| {
        format!("--allow-origin takes an origin such as https://app.example.com, not {text:?}")
    })
}

/// `Url::origin` has none for the schemes of desktop apps.
fn origin_of(url: &Url) -> String {
    url[..url::Position::AfterPort].to_owned()
}
