//! Reads a remote's URL.

use percent_encoding::percent_decode_str;
use seqthink_core::model::Digest;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Remote {
    /// `host/path`, the same in every spelling, with no user, password or query.
    Hosted(String),
    /// A path on this machine.
    Local(String),
}

impl Remote {
    pub fn parse(url: &str) -> Self {
        if let Some(path) = url.strip_prefix("file://") {
            return Self::Local(percent_decode_str(path).decode_utf8_lossy().into_owned());
        }
        let is_on_host = url.split_once(':').is_some_and(|(host, _)| !host.contains(['/', '\\']));
        if !is_on_host || std::path::Path::new(url).is_absolute() {
            return Self::Local(url.to_owned());
        }
        // A helper's command line may hold anything.
        if url.contains("::") && url.contains(char::is_whitespace) {
            return Self::Hosted(Digest::of(url.as_bytes()).as_str().to_owned());
        }
        let (has_scheme, rest) = url.split_once("://").map_or((false, url), |it| (true, it.1));
        // By hand, since a URL parser takes a password with a bare `/` for a port and a path.
        let login = rest.rmatch_indices('@').find(|&(at, _)| {
            let (before, after) = rest.split_at(at);
            let is_in_path = before.split_once('/').is_some_and(|(start, _)| !start.contains(':'));
            !is_in_path && after.contains(['/', ':'])
        });
        let rest = login.map_or(rest, |(at, _)| &rest[at + 1..]);
        let rest = rest.split(['?', '#']).next().unwrap_or_default();
        let rest = percent_decode_str(rest).decode_utf8_lossy().to_lowercase();
        let (host, path) =
            rest.split_once(if has_scheme { '/' } else { ':' }).unwrap_or((&rest, ""));
        let port = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']'));
        let host = port.map_or(host, |(host, _)| host);
        // Forges serve SSH, or the web, from a second name. Azure has a path for each.
        let main = ["www.", "ssh.", "altssh."].iter().find_map(|it| host.strip_prefix(it));
        let host = main.filter(|host| host.contains('.')).unwrap_or(host);
        let is_noise =
            |it: &str| it.is_empty() || host == "dev.azure.com" && matches!(it, "v3" | "_git");
        let parts: Vec<_> =
            [host].into_iter().chain(path.split('/').filter(|it| !is_noise(it))).collect();
        let name = parts.join("/").replace(char::is_control, "\u{fffd}");
        Self::Hosted(name.trim_end_matches(".git").trim_end_matches('/').to_owned())
    }

    /// Whether every machine would read it alike. Otherwise it may be a user's own shorthand.
    pub fn has_full_host(&self) -> bool {
        matches!(self, Self::Hosted(name) if name.split('/').next().is_some_and(|it| it.contains('.')))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_remote_has_one_name_and_no_credential() {
        let plain = [
            "https://user:hunter2@example.com/Acme/app.git",
            "https://user:12/hun@ter2@www.example.com/acme/%61pp.git/",
            "https://example.com:8443/acme/app?token=hunter2",
            "https://example.com/acme/app?user=me@example.com&token=hunter2",
            "ssh://git@ssh.example.com:443/acme/app/",
            "git://example.com/acme/app/.git",
            "git@example.com:acme/app.git",
            "user:hunter2@example.com:/acme/app",
        ];
        let azure = ["git@ssh.dev.azure.com:v3/a/b/c", "https://a@dev.azure.com/a/b/_git/c"];
        for (name, urls) in [
            ("example.com/acme/app", &plain[..]),
            ("dev.azure.com/a/b/c", &azure),
            ("example.com/@acme/app", &["https://example.com/@acme/app"]),
            ("[::1]/app", &["ssh://[::1]/app", "ssh://git@[::1]:22/app"]),
        ] {
            for url in urls {
                assert_eq!(Remote::parse(url), Remote::Hosted(name.into()), "{url}");
            }
        }
        assert_eq!(Remote::parse("file:///srv/my%20app"), Remote::Local("/srv/my app".into()));
        assert_eq!(Remote::parse("../a:b"), Remote::Local("../a:b".into()));
        assert!(!format!("{:?}", Remote::parse("ext::run --key hunter2")).contains("hunter2"));
    }
}
