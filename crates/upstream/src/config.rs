//! Reads the file of servers, in the shapes that agent hosts write it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ast;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::credentials::Credentials;
use super::filter::{self, ToolFilter};
use super::variables::Variables;
use seqthink_app::system;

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
    let parsed = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default())
        .map_err(|cause| anyhow!("{} is not valid JSON: {cause}", path.display()))?;
    if let Some(key) = parsed.value.as_ref().and_then(repeated_key) {
        bail!("{} has {key:?} twice in one object; keep one", path.display());
    }
    match parsed.value.map(Value::from) {
        Some(Value::Object(object)) => Ok(object),
        _ => bail!("{} must hold a JSON object", path.display()),
    }
}

/// The last of two equal keys would win in silence, and the first may be a list of exclusions.
fn repeated_key<'a>(value: &'a ast::Value) -> Option<&'a str> {
    let mut seen = HashSet::new();
    value.as_object()?.properties.iter().find_map(|member| {
        let key = member.name.as_str();
        let is_repeated = !seen.insert(key) && member.value.as_string_lit().is_none();
        if is_repeated { Some(key) } else { repeated_key(&member.value) }
    })
}

/// The servers that are switched on. `workspace` is what `${workspaceFolder}` stands for.
pub fn read(path: &Path, workspace: &Path) -> Result<(Vec<ServerConfig>, Credentials)> {
    let mut file = Value::Object(read_object(path)?);
    let listed = (["/mcpServers", "/servers", "/mcp/servers"].into_iter())
        .find_map(|pointer| file.pointer_mut(pointer)?.as_object_mut().map(std::mem::take))
        .with_context(|| {
            format!("{} has no \"mcpServers\" or \"servers\" object", path.display())
        })?;
    if let Some(key) = filter::find_exclusion(&file, 2) {
        bail!(
            "{key:?} in {} is not read outside a server's entry; name tools under a server's \
             \"excludeTools\", or give it \"disabled\": true",
            path.display()
        );
    }
    let (mut servers, mut credentials) = (Vec::new(), Credentials::default());
    let variables = &Variables { workspace };
    for (name, entry) in &listed {
        let server = server(name, entry, variables);
        servers.extend(server.with_context(|| format!("server {name:?} in {}", path.display()))?);
        credentials.add(entry, variables);
    }
    Ok((servers, credentials))
}

fn server(name: &str, written: &Value, variables: &Variables) -> Result<Option<ServerConfig>> {
    let members = written.as_object().context("it must be an object")?;
    let entry = Entry::read(members)?;
    let program = entry.command.as_deref().map(Path::new).and_then(Path::file_stem);
    if entry.disabled || entry.enabled == Some(false) || program.is_some_and(|it| it == "seqthink")
    {
        return Ok(None);
    }
    if entry.command.is_none() && entry.url.is_none() {
        bail!("it needs a \"command\" or a \"url\"");
    }
    let (endpoint, filter) = (entry.endpoint(variables), ToolFilter::read(name, members)?);
    Ok(Some(ServerConfig { name: name.to_owned(), endpoint, filter }))
}

impl Entry {
    /// Errors name the key, because serde's own quote the value, which may be a credential.
    fn read(members: &Map<String, Value>) -> Result<Self> {
        Self::deserialize(members).map_err(|cause| {
            let is_at_fault = |(key, value): &(&String, &Value)| {
                Self::deserialize(&Value::from_iter([(key.as_str(), (*value).clone())])).is_err()
            };
            let cause = cause.to_string();
            match (members.iter().find(is_at_fault), cause.rsplit_once("expected ")) {
                (Some((key, _)), Some((_, expected))) => anyhow!("{key:?} must be {expected}"),
                _ => anyhow!(cause),
            }
        })
    }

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
