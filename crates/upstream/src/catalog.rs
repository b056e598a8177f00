//! Finds the tool that a name means, and tells the model which tools there are.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use futures::stream::{FuturesUnordered, StreamExt};
use rmcp::model::Tool;
use seqthink_core::text;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::mocks::Mocks;
use super::output::Failure;
use super::server::{Check, Server};

/// The tool that seqthink answers itself.
pub const LIST_TOOLS: &str = "list_tools";
/// How long a server that is still starting is waited for, once another has answered.
const SLOW_SERVER_WAIT: Duration = Duration::from_secs(5);
const MAX_SUGGESTIONS: usize = 5;

pub struct Catalog {
    pub servers: Vec<Arc<Server>>,
    pub mocks: Mocks,
}

pub struct Found<'a> {
    pub server: &'a Arc<Server>,
    pub tool: String,
    /// Its server marks it as read-only or idempotent.
    pub is_repeatable: bool,
}

impl Catalog {
    /// Starts only the servers that could have the tool.
    pub async fn find(&self, name: &str, deadline: Instant) -> Result<Found<'_>, Failure> {
        let qualified = self.servers.iter().find_map(|server| {
            Some((server, name.strip_prefix(server.name())?.strip_prefix('/')?))
        });
        let tool = qualified.map_or(name, |(_, tool)| tool);
        let candidates: Vec<_> = (self.servers.iter())
            .filter(|server| qualified.is_none_or(|(named, _)| Arc::ptr_eq(named, server)))
            .filter(|server| server.config.filter.allows(tool))
            .collect();
        let holders = || candidates.iter().filter_map(|server| lookup(server, tool));
        if holders().next().is_none() {
            let mut lists: FuturesUnordered<_> =
                candidates.iter().map(|server| server.open(Check::Tools)).collect();
            while holders().next().is_none()
                && let Ok(Some(_)) = timeout_at(deadline, lists.next()).await
            {}
        }
        if holders().next().is_none() {
            return Err(self.unknown(name, &candidates, deadline).await);
        }
        // A server whose tools are not known yet may have one of the same name.
        let half_the_time = Instant::now() + deadline.saturating_duration_since(Instant::now()) / 2;
        for server in candidates.iter().filter(|server| server.tools().is_none()) {
            let first = || (server.open(Check::None), Instant::now());
            let (opening, since) = server.last_opening().unwrap_or_else(first);
            let _ = timeout_at(half_the_time.min(since + SLOW_SERVER_WAIT), opening).await;
        }
        match <[Found; 1]>::try_from(holders().collect::<Vec<_>>()) {
            Ok([found]) => Ok(found),
            Err(several) => {
                let names = several.iter().map(|found| format!("{}/{tool}", found.server.name()));
                let names = names.collect::<Vec<_>>().join(" or ");
                Err(Failure::Unknown(format!("Several servers have {name:?}. Send {names}.")))
            }
        }
    }

    async fn unknown(&self, name: &str, asked: &[&Arc<Server>], deadline: Instant) -> Failure {
        let failures: Vec<_> = asked.iter().filter_map(|server| start_failure(server)).collect();
        if !failures.is_empty() && failures.len() == asked.len() {
            return Failure::Undelivered(failures.join(" "));
        }
        let unlisted = self.servers.iter().filter(|server| server.last_opening().is_none());
        let lists = join_all(unlisted.map(|server| server.open(Check::None)));
        let _ = timeout_at(deadline.min(Instant::now() + SLOW_SERVER_WAIT), lists).await;
        let mut names: Vec<_> = self.named_tools().into_iter().map(|(name, _)| name).collect();
        names.extend(self.mocks.names().map(str::to_owned));
        let mut message = format!("There is no tool {name:?}.");
        if !names.is_empty() {
            message += &format!(" The closest names are {}.", closest(name, names).join(", "));
        }
        message += &format!(" Call {LIST_TOOLS} to see them all.");
        if failures.is_empty() {
            Failure::Unknown(message)
        } else {
            Failure::Undelivered(format!("{message} {}", failures.join(" ")))
        }
    }

    /// One tool in full where `wanted` names it, else a line for each tool that mentions it.
    pub async fn describe(&self, wanted: &str, room: usize, deadline: Instant) -> String {
        let mut lists: FuturesUnordered<_> =
            self.servers.iter().map(|server| server.open(Check::Tools)).collect();
        let mut deadline = deadline;
        while let Ok(Some(opened)) = timeout_at(deadline, lists.next()).await {
            if opened.is_ok() {
                deadline = deadline.min(Instant::now() + SLOW_SERVER_WAIT);
            }
        }
        let tools = self.named_tools();
        if let Some((name, tool)) = tools.iter().find(|(name, _)| name == wanted) {
            let (description, schema) = (&tool.description, &tool.input_schema);
            return json!({ "name": name, "description": description, "parameters": schema })
                .to_string();
        }
        let mentions = |text: &str| text.to_lowercase().contains(&wanted.to_lowercase());
        let tools: Vec<_> = (tools.iter())
            .filter(|(name, tool)| {
                mentions(name) || tool.description.as_deref().is_some_and(mentions)
            })
            .collect();
        let failures = self.servers.iter().filter_map(|server| start_failure(server));
        let mocks = self.mocks.names().filter(|it| mentions(it)).map(|it| format!("{it} (mocked)"));
        let bare = self.servers.iter().filter(|it| it.tools().is_some_and(|all| all.is_empty()));
        let bare =
            bare.map(|it| format!("Server {:?} has no tool that its entry allows.", it.name()));
        let opening: Vec<_> = failures.chain(bare).chain(mocks).collect();
        let forms: [fn(&str, &Tool) -> String; 3] = [summary, signature, |name, _| name.to_owned()];
        let mut listing = String::new();
        for form in forms {
            let lines = tools.iter().map(|(name, tool)| form(name, tool));
            listing = opening.iter().cloned().chain(lines).collect::<Vec<_>>().join("\n");
            if text::json(&listing).len() < room * 3 / 4 {
                break;
            }
        }
        if listing.is_empty() { "There are no such tools.".into() } else { listing }
    }

    /// The known tools, each under its plain name unless that is taken twice.
    fn named_tools(&self) -> Vec<(String, Tool)> {
        let lists: Vec<_> = self.servers.iter().filter_map(|it| Some((it, it.tools()?))).collect();
        let tools =
            || lists.iter().flat_map(|(it, tools)| tools.iter().map(move |tool| (it, tool)));
        let mut uses = HashMap::from([(LIST_TOOLS, 1)]);
        tools().for_each(|(_, tool)| *uses.entry(&tool.name).or_default() += 1);
        let name = |server: &Server, tool: &str| match uses.get(tool) {
            Some(1) => tool.to_owned(),
            _ => format!("{}/{tool}", server.name()),
        };
        tools().map(|(server, tool)| (name(server, &tool.name), tool.clone())).collect()
    }
}

fn lookup<'a>(server: &'a Arc<Server>, name: &str) -> Option<Found<'a>> {
    let tools = server.tools()?;
    let hints = tools.iter().find(|tool| tool.name == name)?.annotations.as_ref();
    let is_repeatable =
        hints.is_some_and(|it| it.read_only_hint == Some(true) || it.idempotent_hint == Some(true));
    Some(Found { server, tool: name.to_owned(), is_repeatable })
}

fn start_failure(server: &Server) -> Option<String> {
    let (opening, _) = server.last_opening()?;
    let fault = match opening.peek() {
        Some(opened) => opened.as_ref().err()?,
        None => "timed out while starting; try again shortly",
    };
    Some(format!("Server {:?} {fault}.", server.name()))
}

fn closest(wanted: &str, mut names: Vec<String>) -> Vec<String> {
    let plain = |name: &str| name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let wanted = plain(wanted);
    names.sort_by_cached_key(|name| {
        let name = plain(name);
        let likeness = strsim::sorensen_dice(&wanted, &name) + strsim::jaro_winkler(&wanted, &name);
        std::cmp::Reverse((likeness * 1e6) as u64)
    });
    names.truncate(MAX_SUGGESTIONS);
    names
}

fn summary(name: &str, tool: &Tool) -> String {
    match text::line(tool.description.as_deref().unwrap_or_default(), 160) {
        purpose if purpose.is_empty() => signature(name, tool),
        purpose => format!("{}: {purpose}", signature(name, tool)),
    }
}

/// `read_file(path: string, head?: number)`.
fn signature(name: &str, tool: &Tool) -> String {
    let required = tool.input_schema.get("required").and_then(Value::as_array);
    let parameter = |(name, schema): (&String, &Value)| {
        let mark =
            if required.is_some_and(|all| all.iter().any(|it| it == name)) { "" } else { "?" };
        format!("{name}{mark}: {}", schema["type"].as_str().unwrap_or("any"))
    };
    let properties = tool.input_schema.get("properties").and_then(Value::as_object);
    let parameters: Vec<_> = properties.into_iter().flatten().map(parameter).collect();
    format!("{name}({})", parameters.join(", "))
}
