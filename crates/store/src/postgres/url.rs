//! A `postgres://` URL, read as libpq reads it but with safer defaults.

use std::error::Error;
use std::fmt;
use std::net::IpAddr;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};

use super::tls::{Tls, Trust};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const STATEMENT_TIMEOUT: Duration = Duration::from_secs(30);
/// Often enough that a router does not forget an idle connection.
const KEEPALIVE: Duration = Duration::from_secs(60);
const MAX_MILLIS: u32 = 3_600_000;

/// `Debug` and `Display` leave out the password, and so does every error.
#[derive(Clone, PartialEq, Eq)]
pub struct PostgresUrl {
    pub(super) config: Box<Config>,
    pub(super) tls: Tls,
    pub(super) statement_timeout: Duration,
}

impl PostgresUrl {
    pub(super) fn connect_timeout(&self) -> Duration {
        *self.config.get_connect_timeout().unwrap_or(&CONNECT_TIMEOUT)
    }
}

/// The parameters that the driver does not know.
#[derive(Default)]
struct Extras {
    sslmode: Option<String>,
    sslrootcert: Option<String>,
    sslcert: Option<String>,
    sslkey: Option<String>,
    statement_timeout: Option<String>,
}

impl Extras {
    /// Takes its own parameters out of a query, and returns the others.
    fn take<'a>(&mut self, query: &'a str) -> Vec<&'a str> {
        let mut others = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            let slot = match key {
                "sslmode" => &mut self.sslmode,
                "sslrootcert" => &mut self.sslrootcert,
                "sslcert" => &mut self.sslcert,
                "sslkey" => &mut self.sslkey,
                "statement_timeout" => &mut self.statement_timeout,
                _ => {
                    others.push(pair);
                    continue;
                }
            };
            *slot = Some(percent_decode_str(value).decode_utf8_lossy().into_owned());
        }
        others
    }

    fn statement_timeout(&self) -> Result<Duration, String> {
        let Some(text) = &self.statement_timeout else { return Ok(STATEMENT_TIMEOUT) };
        match text.parse::<u32>() {
            Ok(millis @ 1..=MAX_MILLIS) => Ok(Duration::from_millis(millis.into())),
            _ => Err(format!("statement_timeout is 1 to {MAX_MILLIS} milliseconds")),
        }
    }

    fn tls(self, is_local: bool) -> Result<(SslMode, Tls), String> {
        let is_system = self.sslrootcert.as_deref() == Some("system");
        let default = if is_local && self.sslrootcert.is_none() { "prefer" } else { "verify-full" };
        let roots = self.sslrootcert.filter(|_| !is_system).map(PathBuf::from);
        let (mode, trust) = match (self.sslmode.as_deref().unwrap_or(default), roots) {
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
        let identity = match (self.sslcert, self.sslkey) {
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
    let mut extras = Extras::default();
    let others = extras.take(query);
    let has_password = others.iter().any(|pair| pair.starts_with("password="));
    let mut config = Config::from_str(&format!("{address}?{}", others.join("&"))).map_err(
        |error| match error.source() {
            _ if has_password => "check its parameters, and in a password write & as %26".into(),
            Some(cause) => cause.to_string(),
            None => error.to_string(),
        },
    )?;
    if config.get_hosts().is_empty() {
        return Err("it names no host, as in postgres://user:password@host/database".into());
    }
    let statement_timeout = extras.statement_timeout()?;
    let is_local = config.get_hosts().iter().all(is_local)
        && config.get_hostaddrs().iter().all(IpAddr::is_loopback);
    let (mode, tls) = extras.tls(is_local)?;
    let has_tcp = config.get_hosts().iter().any(|host| matches!(host, Host::Tcp(_)));
    config.ssl_mode(if has_tcp { mode } else { SslMode::Disable });
    if config.get_application_name().is_none() {
        config.application_name("seqthink");
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_TIMEOUT);
    }
    config.keepalives_idle(config.get_keepalives_idle().min(KEEPALIVE));
    Ok(PostgresUrl { config: Box::new(config), tls, statement_timeout })
}

fn is_local(host: &Host) -> bool {
    match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    }
}

impl fmt::Display for PostgresUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("postgres://")?;
        if let Some(user) = self.config.get_user() {
            write!(f, "{user}@")?;
        }
        let ports = self.config.get_ports();
        for (index, host) in self.config.get_hosts().iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match host {
                Host::Tcp(name) if name.contains(':') => write!(f, "[{name}]")?,
                Host::Tcp(name) => f.write_str(name)?,
                #[cfg(unix)]
                Host::Unix(folder) => f.write_str(&folder.to_string_lossy().replace('/', "%2F"))?,
            }
            if let Some(port) = ports.get(index).or(ports.first()) {
                write!(f, ":{port}")?;
            }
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
