//! Finds the account: in the environment, or in the file that the npm package also uses.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use seqthink_core::model::{Digest, Timestamp};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use seqthink_app::settings::{given, path_from};
use seqthink_app::system;

const DEFAULT_BASE: &str = "https://api.ainative.studio";

/// Serialises as `credentials.json`.
#[derive(Clone, Serialize)]
pub struct Account {
    pub api_key: String,
    pub project_id: Option<String>,
    #[serde(serialize_with = "without_final_slash")]
    pub base_url: Url,
    pub expires_at: Option<String>,
    pub claim_url: Option<String>,
    pub claimed: bool,
}

impl Account {
    /// When it lapses, unless it was claimed. A claim does not reach the file, so it may have been.
    pub fn expiry(&self) -> Option<Timestamp> {
        self.expires_at.as_deref().filter(|_| !self.claimed).and_then(timestamp)
    }

    pub fn has_expired(&self) -> bool {
        self.expiry().is_some_and(|expiry| expiry <= system::now())
    }
}

/// A time with no offset is taken as UTC.
pub fn timestamp(text: &str) -> Option<Timestamp> {
    Timestamp::try_from(text.to_owned()).or_else(|_| format!("{text}Z").try_into()).ok()
}

/// The npm package appends its paths to this text.
fn without_final_slash<S: serde::Serializer>(base: &Url, out: S) -> Result<S::Ok, S::Error> {
    out.serialize_str(base.as_str().trim_end_matches('/'))
}

pub fn variable(name: &str) -> Option<String> {
    given(std::env::var(name).ok().as_deref()).map(str::to_owned)
}

pub enum Source {
    Environment(Account),
    Folder { folder: PathBuf, base: Option<Url> },
}

/// The file for the base in use, and the account in it if there is one yet.
pub struct Saved {
    pub path: PathBuf,
    pub base: Url,
    pub account: Option<Account>,
}

impl Source {
    pub fn from_environment() -> Result<Self> {
        let base =
            variable("ZERODB_BASE_URL").map(|text| base_url(&text).context("ZERODB_BASE_URL"));
        let base = base.transpose()?;
        if let (Some(api_key), project_id @ Some(_)) =
            (variable("ZERODB_API_KEY"), variable("ZERODB_PROJECT_ID"))
        {
            let base_url = base.map_or_else(|| base_url(DEFAULT_BASE), Ok)?;
            let (expires_at, claim_url, claimed) = (None, None, true);
            let account = Account { api_key, project_id, base_url, expires_at, claim_url, claimed };
            return Ok(Self::Environment(account));
        }
        let folder = variable("ZERODB_CONFIG_DIR").unwrap_or("~/.zerodb".into());
        Ok(Self::Folder { folder: path_from(Path::new(""), &folder)?, base })
    }

    /// Read afresh each time, since another agent may have made or replaced it.
    pub fn account(&self) -> Result<Option<Account>> {
        check_dotenv()?;
        match self {
            Self::Environment(account) => Ok(Some(account.clone())),
            Self::Folder { folder, base } => Ok(Saved::find(folder, base.as_ref())?.account),
        }
    }
}

/// The npm package loads `.env` from its working folder. We do not, since a repository must not
/// choose where steps go; but to ignore it would send them to another account or service.
fn check_dotenv() -> Result<()> {
    const NAMES: [&str; 4] =
        ["ZERODB_API_KEY", "ZERODB_PROJECT_ID", "ZERODB_BASE_URL", "ZERODB_CONFIG_DIR"];
    let file = std::path::absolute(".env")?;
    // It may be a virtual environment's folder, or a pipe that would never end.
    let bytes = file.is_file().then(|| std::fs::read(&file).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let is_in_file = |name: &str| {
        text.lines().filter_map(|line| line.split_once(['=', ':'])).any(|(key, value)| {
            let value = value.split('#').next().unwrap_or_default();
            key.trim_start_matches('\u{feff}').trim().trim_start_matches("export ").trim() == name
                && value.contains(char::is_alphanumeric)
        })
    };
    let ignored: Vec<_> =
        NAMES.into_iter().filter(|it| std::env::var_os(it).is_none() && is_in_file(it)).collect();
    ensure!(
        ignored.is_empty(),
        "seqthink does not read {}, which sets {}; set the same in the server's environment, or \
         set it there as empty to do without",
        file.display(),
        ignored.join(" and ")
    );
    Ok(())
}

impl Saved {
    /// Where `credentials.json` belongs to another base, the wanted one gets a file beside it.
    pub fn find(folder: &Path, wanted: Option<&Url>) -> Result<Self> {
        let mut path = folder.join("credentials.json");
        let mut account = read(&path)?;
        let base = wanted.or(account.as_ref().map(|account| &account.base_url)).cloned();
        let base = base.map_or_else(|| base_url(DEFAULT_BASE), Ok)?;
        if account.as_ref().is_some_and(|account| account.base_url != base) {
            let name = Digest::of(base.as_str().as_bytes());
            path = folder.join(format!("credentials.{}.json", name.as_str()));
            account = read(&path)?.filter(|account| account.base_url == base);
        }
        Ok(Self { path, base, account })
    }
}

/// A file that cannot be understood may still hold someone's only key, so it is never replaced.
fn read(path: &Path) -> Result<Option<Account>> {
    let Some(text) = system::read_text(path)?.filter(|text| !text.trim().is_empty()) else {
        return Ok(None);
    };
    let bad = |cause: String| anyhow!("{} {cause}; correct it or move it away", path.display());
    let file: Value =
        serde_json::from_str(&text).map_err(|cause| bad(format!("is not valid JSON ({cause})")))?;
    let text = |name: &str| given(file[name].as_str()).map(str::to_owned);
    let base = base_url(text("base_url").as_deref().unwrap_or(DEFAULT_BASE));
    Ok(Some(Account {
        api_key: text("api_key").ok_or_else(|| bad("has no api_key".into()))?,
        project_id: text("project_id"),
        base_url: base.map_err(|_| bad("has a base_url that is no web address".into()))?,
        expires_at: text("expires_at"),
        claim_url: text("claim_url"),
        claimed: file["claimed"] == true,
    }))
}

fn base_url(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim_end_matches('/')).ok();
    url.filter(|url| matches!(url.scheme(), "http" | "https"))
        .context("it must be an http:// or https:// address")
}
