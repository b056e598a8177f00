//! The address of a `seqthink serve`, and the token for it.

use std::fmt;
use std::str::FromStr;

use url::Url;

use crate::web;

/// Displays without its token.
#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    /// Has no credentials, query or fragment, and its path is what a proxy puts before ours.
    pub(super) url: Url,
    pub token: Option<String>,
}

impl Server {
    /// Its scheme, host and port.
    pub fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }
}

impl FromStr for Server {
    type Err = String;

    /// The text is never repeated, since it may hold a token.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut url = Url::parse(text).map_err(|cause| format!("the server's URL: {cause}"))?;
        let has_user = !url.username().is_empty() || url.password().is_some();
        if has_user || url.query().is_some() || url.fragment().is_some() {
            return Err("a server's URL has no user, password or query; put the token in \
                        SEQTHINK_TOKEN"
                .into());
        }
        let is_loopback = url.host().is_some_and(|host| web::is_loopback(&host));
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback) {
            return Err("plain http:// is for loopback only, since it would show the token and \
                        every step to the network; use https://"
                .into());
        }
        // People paste the URL that MCP clients are given.
        let path = url.path().trim_end_matches('/').trim_end_matches("/mcp").to_owned();
        url.set_path(&path);
        Ok(Self { url, token: None })
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.as_str().trim_end_matches('/'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_https_or_on_loopback_and_holds_no_secret() {
        for (text, read) in [
            ("HTTPS://Think.Example.com:443/mcp/", Some("https://think.example.com")),
            ("https://example.com/team/mcp", Some("https://example.com/team")),
            ("http://localhost:8377", Some("http://localhost:8377")),
            ("http://[::1]:8377/", Some("http://[::1]:8377")),
            ("http://think.example.com", None),
            ("http://localhost.example.com", None),
            ("http://192.0.2.1", None),
            ("https://me:hunter2@example.com", None),
            ("https://example.com/?token=hunter2", None),
            ("https://", None),
        ] {
            let server = text.parse::<Server>().map(|it| it.to_string());
            assert_eq!(server.as_deref().ok(), read, "{text}");
            assert!(!format!("{server:?}").contains("hunter2"));
        }
    }
}
