//! Reads the file of servers, in the shapes that agent hosts write it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::variables::Variables;
use crate::system;

pub struct ServerConfig {
    pub name: String,
    /// A server that cannot be reached as written says why when it is used, and spoils no other.
    pub endpoint: Result<Endpoint, String>,
    pub filter: ToolFilter,
}

pub enum Endpoint {
    Program(Program),
    Http { url: url::Url, headers: BTreeMap<String, String> },
}

pub struct Program {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    pub cwd: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolFilter {
    #[serde(alias = "includeTools", alias = "enabledTools", alias = "tools", alias = "allow")]
    #[serde(alias = "allowed_tools", alias = "enabled_tools", alias = "allowTools")]
    allowed_tools: Option<Vec<String>>,
    #[serde(default, alias = "disabledTools", alias = "disabled_tools")]
    exclude_tools: Vec<String>,
}

impl ToolFilter {
    pub fn allows(&self, tool: &str) -> bool {
        // A slip of case or a stray space must not let an excluded tool through.
        let is_it = |name: &String| name.trim().eq_ignore_ascii_case(tool) || name == "*";
        let has_it = |names: &Vec<String>| names.iter().any(is_it);
        self.allowed_tools.as_ref().is_none_or(has_it) && !has_it(&self.exclude_tools)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "type")]
    transport: Option<String>,
    command: Option<String>,
    args: Option<Vec<Value>>,
    env: Option<Map<String, Value>>,
    env_file: Option<String>,
    cwd: Option<String>,
    #[serde(alias = "httpUrl", alias = "serverUrl")]
    url: Option<String>,
    headers: Option<Map<String, Value>>,
    disabled: bool,
    enabled: Option<bool>,
}

/// A JSON object that may have comments and trailing commas.
pub fn read_object(path: &Path) -> Result<Map<String, Value>> {
    let text = system::read_text(path)?;
    let text = text.with_context(|| format!("there is no file {}", path.display()))?;
    match jsonc_parser::parse_to_serde_value(&text, &Default::default()) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => bail!("{} must hold a JSON object", path.display()),
        Err(cause) => bail!("{} is not valid JSON: {cause}", path.display()),
    }
}

/// The servers that are switched on. `workspace` is what `${workspaceFolder}` stands for.
pub fn read(path: &Path, workspace: &Path) -> Result<Vec<ServerConfig>> {
    let file = Value::Object(read_object(path)?);
    let listed = (["/mcpServers", "/servers", "/mcp/servers"].into_iter())
        .find_map(|pointer| file.pointer(pointer)?.as_object())
        .with_context(|| {
            format!("{} has no \"mcpServers\" or \"servers\" object", path.display())
        })?;
    let mut servers = Vec::new();
    for (name, entry) in listed {
        let server = server(name, entry, &Variables { workspace });
        servers.extend(server.with_context(|| format!("server {name:?} in {}", path.display()))?);
    }
    Ok(servers)
}

fn server(name: &str, written: &Value, variables: &Variables) -> Result<Option<ServerConfig>> {
    let entry: Entry = typed(written)?;
    let program = entry.command.as_deref().map(Path::new).and_then(Path::file_stem);
    if entry.disabled || entry.enabled == Some(false) || program.is_some_and(|it| it == "seqthink")
    {
        return Ok(None);
    }
    if entry.command.is_none() && entry.url.is_none() {
        bail!("it needs a \"command\" or a \"url\"");
    }
    let endpoint = entry.endpoint(variables);
    Ok(Some(ServerConfig { name: name.to_owned(), endpoint, filter: typed(written)? }))
}

/// serde quotes a string that is out of place, and that may be a key.
fn typed<T: serde::de::DeserializeOwned>(written: &Value) -> Result<T> {
    let members = written.as_object().context("it must be an object")?;
    T::deserialize(written).map_err(|cause| {
        let is_at_fault = |(key, value): &(&String, &Value)| {
            T::deserialize(&Value::from_iter([(key.as_str(), (*value).clone())])).is_err()
        };
        let cause = cause.to_string();
        match (members.iter().find(is_at_fault), cause.rsplit_once("expected ")) {
            (Some((key, _)), Some((_, expected))) => anyhow!("{key:?} must be {expected}"),
            _ => anyhow!(cause),
        }
    })
}

impl Entry {
    fn endpoint(self, variables: &Variables) -> Result<Endpoint, String> {
        let text = |value: &Value| match value {
            Value::String(text) => variables.expand(text),
            other => Ok(other.to_string()),
        };
        let table = |table: Option<Map<String, Value>>| {
            let set = table.into_iter().flatten().filter(|(_, value)| !value.is_null());
            set.map(|(name, value)| Ok((name, text(&value)?))).collect::<Result<_, String>>()
        };
        if self.transport.as_deref() == Some("sse") {
            return Err("has type \"sse\", but only stdio and Streamable HTTP are spoken".into());
        }
        if self.env_file.is_some() {
            return Err("has an envFile, which is not read; put its variables under \"env\"".into());
        }
        let Some(command) = self.command else {
            let url = variables.expand(&self.url.unwrap_or_default())?.parse::<url::Url>().ok();
            let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
            let url = url.ok_or("has a url that is no http:// or https:// address")?;
            return Ok(Endpoint::Http { url, headers: table(self.headers)? });
        };
        Ok(Endpoint::Program(Program {
            command: variables.expand(&command)?,
            args: self.args.iter().flatten().map(text).collect::<Result<_, _>>()?,
            env: table(self.env)?,
            cwd: self.cwd.map(|cwd| variables.expand(&cwd)).transpose()?.map(PathBuf::from),
        }))
    }
}

impl Endpoint {
    /// The credentials that the file gives this server. Whatever their shape, none is ever stored.
    pub fn credentials(&self) -> Vec<String> {
        const SIGNS: [&str; 6] = ["key", "token", "secret", "password", "authorization", "cookie"];
        const SHORTEST: usize = 8;
        let named: Vec<(String, String)> = match self {
            Self::Program(program) => program.env.clone().into_iter().collect(),
            Self::Http { url, headers } => {
                headers.clone().into_iter().chain(url.query_pairs().into_owned()).collect()
            }
        };
        let is_secret = |name: &str| SIGNS.iter().any(|sign| name.to_lowercase().ends_with(sign));
        (named.into_iter().filter(|(name, _)| is_secret(name)))
            .map(|(_, value)| value.trim_start_matches("Bearer ").to_owned())
            .filter(|value| value.len() >= SHORTEST)
            .collect()
    }
}
