//! A `postgres://` URL, read as libpq reads it but with safer defaults.

use std::collections::HashMap;
use std::error::Error;
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::link::AuthRule;
use super::tls::{Tls, Trust};

const DEFAULT_PORT: u16 = 5432;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);
/// Often enough that a router does not forget an idle connection.
const KEEPALIVE: Duration = Duration::from_secs(60);
const MAX_MILLIS: u32 = 3_600_000;

/// `Debug` and `Display` leave out the password, and so does every error.
#[derive(Clone, PartialEq, Eq)]
pub struct PostgresUrl {
    /// What the driver reads itself. It has no hosts.
    pub(super) config: Box<Config>,
    pub(super) servers: Vec<Server>,
    /// Every server is tried for the first, and then for the next.
    pub(super) session_kinds: &'static [SessionKind],
    pub(super) auth: AuthRule,
    pub(super) tls: Tls,
    pub(super) statement_timeout: Duration,
}

impl PostgresUrl {
    pub(super) fn connect_timeout(&self) -> Duration {
        *self.config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub struct Server {
    pub host: Host,
    /// Where the host is, so that its name serves only to check its certificate.
    pub address: Option<IpAddr>,
    pub port: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SessionKind {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
}

/// The parameters that the driver does not know, or reads otherwise than libpq.
const OWN_KEYS: [&str; 12] = [
    "host",
    "hostaddr",
    "port",
    "sslmode",
    "sslrootcert",
    "sslcert",
    "sslkey",
    "statement_timeout",
    "target_session_attrs",
    "require_auth",
    "keepalives_count",
    "fallback_application_name",
];

/// These choose nothing here: text is always UTF-8, and there is neither GSSAPI nor compression.
const MOOT_KEYS: [&str; 6] = [
    "client_encoding",
    "gssdelegation",
    "gsslib",
    "krbsrvname",
    "max_protocol_version",
    "sslcompression",
];

/// Parameters with the values that already hold. Any other value would be a promise not kept.
const FIXED_KEYS: [(&str, &[&str]); 6] = [
    ("gssencmode", &["disable", "prefer"]),
    ("min_protocol_version", &["3.0"]),
    ("ssl_max_protocol_version", &["TLSv1.3"]),
    ("ssl_min_protocol_version", &["TLSv1", "TLSv1.1", "TLSv1.2"]),
    ("sslcertmode", &["allow"]),
    ("sslsni", &["1"]),
];

/// The values of [`OWN_KEYS`].
struct Extras(HashMap<&'static str, String>);

impl Extras {
    /// Takes its own parameters out of a query, and returns the others. The last value counts.
    fn take<'a>(&mut self, query: &'a str) -> Result<Vec<&'a str>, String> {
        let mut others = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let value = decode(value);
            if let Some(key) = OWN_KEYS.into_iter().find(|&own| own == key) {
                self.0.insert(key, value);
            } else if let Some((_, values)) = FIXED_KEYS.iter().find(|&&(fixed, _)| fixed == key) {
                if !values.contains(&value.as_str()) {
                    return Err(format!("{key} can only be {} here", values.join(" or ")));
                }
            } else if !MOOT_KEYS.contains(&key) {
                others.push(pair);
            }
        }
        Ok(others)
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    fn list(&self, key: &str) -> Vec<&str> {
        self.get(key).filter(|it| !it.is_empty()).into_iter().flat_map(|it| it.split(',')).collect()
    }

    /// From `host:port,host:port`, as the start of a URL has them.
    fn with_servers(list: &str) -> Self {
        let (hosts, ports): (Vec<_>, Vec<_>) = (list.split(','))
            .map(|server| match server.strip_prefix('[').and_then(|it| it.split_once(']')) {
                Some((host, rest)) => (host, rest.strip_prefix(':').unwrap_or(rest)),
                None => server.split_once(':').unwrap_or((server, "")),
            })
            .unzip();
        Self([("host", decode(&hosts.join(","))), ("port", decode(&ports.join(",")))].into())
    }

    fn servers(&self) -> Result<Vec<Server>, String> {
        let (addresses, ports) = (self.list("hostaddr"), self.list("port"));
        let hosts =
            Some(self.list("host")).filter(|it| !it.is_empty()).unwrap_or(addresses.clone());
        if hosts.is_empty() || hosts.contains(&"") {
            return Err("it names no host, as in postgres://user:password@host/database".into());
        }
        let count = hosts.len();
        if ![0, count].contains(&addresses.len()) || ![0, 1, count].contains(&ports.len()) {
            return Err("`port` and `hostaddr` must each have a value for every host".into());
        }
        let server = |(index, name): (usize, &str)| {
            let address = addresses.get(index).map(|it| it.parse()).transpose();
            let address = address.map_err(|_| "invalid value for option `hostaddr`")?;
            let port = ports.get(index).or(ports.first()).filter(|it| !it.is_empty());
            let port = port.map_or(Ok(DEFAULT_PORT), |it| it.parse());
            let host = match name {
                #[cfg(unix)]
                _ if name.starts_with('/') && address.is_none() => Host::Unix(name.into()),
                _ => Host::Tcp(name.into()),
            };
            Ok(Server { host, address, port: port.map_err(|_| "invalid value for option `port`")? })
        };
        hosts.into_iter().enumerate().map(server).collect()
    }

    fn session_kinds(&self) -> Result<&'static [SessionKind], &'static str> {
        Ok(match self.get("target_session_attrs").unwrap_or("any") {
            "any" => &[SessionKind::Any],
            "read-write" => &[SessionKind::ReadWrite],
            "read-only" => &[SessionKind::ReadOnly],
            "primary" => &[SessionKind::Primary],
            "standby" => &[SessionKind::Standby],
            "prefer-standby" => &[SessionKind::Standby, SessionKind::Any],
            _ => return Err("invalid value for option `target_session_attrs`"),
        })
    }

    fn statement_timeout(&self) -> Result<Duration, String> {
        let Some(text) = self.get("statement_timeout") else { return Ok(STATEMENT_TIMEOUT) };
        match text.parse::<u32>() {
            Ok(millis @ 1..=MAX_MILLIS) => Ok(Duration::from_millis(millis.into())),
            _ => Err(format!("statement_timeout is 1 to {MAX_MILLIS} milliseconds")),
        }
    }

    fn tls(&self, is_local: bool) -> Result<(SslMode, Tls), String> {
        let is_system = self.get("sslrootcert") == Some("system");
        let default =
            if is_local && self.get("sslrootcert").is_none() { "prefer" } else { "verify-full" };
        let roots = self.get("sslrootcert").filter(|_| !is_system).map(PathBuf::from);
        let (mode, trust) = match (self.get("sslmode").unwrap_or(default), roots) {
            ("disable", _) => (SslMode::Disable, Trust::Anyone),
            ("verify-full", roots) => (SslMode::Require, Trust::Host(roots)),
            // Anyone can get a certificate that the system trusts, for some name.
            _ if is_system => return Err("sslrootcert=system needs sslmode=verify-full".into()),
            ("verify-ca" | "require", Some(roots)) => (SslMode::Require, Trust::Issuer(roots)),
            ("verify-ca", None) => return Err("sslmode=verify-ca needs sslrootcert=FILE".into()),
            ("require", None) => (SslMode::Require, Trust::Anyone),
            ("prefer" | "allow", roots) => {
                (SslMode::Prefer, roots.map_or(Trust::Anyone, Trust::Issuer))
            }
            _ => return Err("sslmode is disable, prefer, require, verify-ca or verify-full".into()),
        };
        let identity = match (self.get("sslcert"), self.get("sslkey")) {
            (Some(certificate), Some(key)) => Some((certificate.into(), key.into())),
            (None, None) => None,
            _ => return Err("sslcert and sslkey go together".into()),
        };
        Ok((mode, Tls { trust, identity }))
    }
}

impl FromStr for PostgresUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text).map_err(|cause| format!("the PostgreSQL URL is not valid: {cause}"))
    }
}

fn parse(text: &str) -> Result<PostgresUrl, String> {
    let (address, query) = text.split_once('?').unwrap_or((text, ""));
    // The driver would take part of such a password for the host, which messages show.
    if address.matches('@').count() > 1 || query.contains('@') {
        return Err("in a password or a parameter, write @ as %40 and ? as %3F".into());
    }
    let (login, rest) = address.split_at(match address.find('@') {
        Some(at) => at + 1,
        None => address.find("://").map_or(0, |at| at + 3),
    });
    let (servers, database) = rest.split_once('/').unwrap_or((rest, ""));
    let mut extras = Extras::with_servers(servers);
    let others = extras.take(query)?;
    let has_password = others.iter().any(|pair| pair.starts_with("password="));
    let mut config = Config::from_str(&format!("{login}/{database}?{}", others.join("&")))
        .map_err(|error| match error.source() {
            _ if has_password => "check its parameters, and in a password write & as %26".into(),
            Some(cause) => cause.to_string(),
            None => error.to_string(),
        })?;
    let servers = extras.servers()?;
    let (mode, tls) = extras.tls(servers.iter().all(Server::is_local))?;
    config.ssl_mode(mode);
    if config.get_application_name().is_none() {
        config.application_name(extras.get("fallback_application_name").unwrap_or("seqthink"));
    }
    if let Some(count) = extras.get("keepalives_count") {
        let count = count.parse().map_err(|_| "invalid value for option `keepalives_count`")?;
        config.keepalives_retries(count);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    config.keepalives_idle(config.get_keepalives_idle().min(KEEPALIVE));
    Ok(PostgresUrl {
        config: Box::new(config),
        servers,
        session_kinds: extras.session_kinds()?,
        auth: extras.get("require_auth").map(str::parse).transpose()?.unwrap_or_default(),
        tls,
        statement_timeout: extras.statement_timeout()?,
    })
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

impl Server {
    fn is_local(&self) -> bool {
        let is_local_name = match &self.host {
            Host::Tcp(name) => {
                name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
            }
            #[cfg(unix)]
            Host::Unix(_) => true,
        };
        is_local_name && self.address.is_none_or(|ip| ip.is_loopback())
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("postgres://")?;
        if let Some(user) = self.config.get_user() {
            write!(f, "{user}@")?;
        }
        for (index, Server { host, port, .. }) in self.servers.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match host {
                Host::Tcp(name) if name.contains(':') => write!(f, "[{name}]")?,
                Host::Tcp(name) => f.write_str(name)?,
                #[cfg(unix)]
                Host::Unix(folder) => f.write_str(&folder.to_string_lossy().replace('/', "%2F"))?,
            }
            write!(f, ":{port}")?;
        }
        write!(f, "/{}", self.config.get_dbname().unwrap_or_default())
    }
}

impl fmt::Debug for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_trusted_without_a_certificate() {
        let roots = || PathBuf::from("/a b/ca.pem");
        for (rest, mode, trust) in [
            ("localhost/d", SslMode::Prefer, Trust::Anyone),
            ("127.0.0.1/d", SslMode::Prefer, Trust::Anyone),
            ("[::1]:5433/d", SslMode::Prefer, Trust::Anyone),
            ("db.example/d", SslMode::Require, Trust::Host(None)),
            ("localhost,db.example/d", SslMode::Require, Trust::Host(None)),
            ("localhost/d?hostaddr=192.0.2.1", SslMode::Require, Trust::Host(None)),
            ("localhost/d?sslrootcert=system", SslMode::Require, Trust::Host(None)),
            ("localhost/d?sslrootcert=/a%20b/ca.pem", SslMode::Require, Trust::Host(Some(roots()))),
            ("db.example/d?sslmode=disable", SslMode::Disable, Trust::Anyone),
            ("db.example/d?sslmode=require", SslMode::Require, Trust::Anyone),
            ("h?sslmode=require&sslrootcert=/a b/ca.pem", SslMode::Require, Trust::Issuer(roots())),
        ] {
            let url: PostgresUrl = format!("postgres://u:p@{rest}").parse().unwrap();
            assert_eq!((url.config.get_ssl_mode(), url.tls.trust), (mode, trust), "{rest}");
        }
    }
}
