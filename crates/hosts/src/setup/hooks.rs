//! Adds and removes our commands in a host's file of hooks.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::given::GivenSettings;
use super::plan::Plan;
use crate::config::file::ConfigFile;
use crate::config::launch::Launch;
use crate::description::{HookFile, HookLayout, Host, Subscription};

const KEY: &str = "hooks";

pub fn install(
    plan: &mut Plan,
    file: &HookFile,
    host: &Host,
    base: &Launch,
    given: &GivenSettings,
    project: Option<&str>,
) -> Result<()> {
    let command = |old: Option<Launch>| {
        let args = vec!["hook".into(), host.name.into()];
        let mut launch = old.map_or(Launch { args, ..base.clone() }, |old| old.moved_to(base));
        given.apply_to(&mut launch);
        match project {
            Some(project) => launch.set("project", project),
            None => launch.unset("project"),
        }
        file.shell.line(&launch)
    };
    plan.edit(&file.file, "hooks", |document| {
        if file.layout != HookLayout::Grouped {
            document.values.entry("version").or_insert(1.into());
        }
        drop_ours(document, file, host, file.events)?;
        let events = document.table_mut(&[KEY])?;
        for hook in file.events {
            let groups = events.entry(hook.event).or_insert(json!([])).as_array_mut();
            let groups = groups.with_context(|| format!("{KEY}.{} is not a list", hook.event))?;
            let mut is_there = false;
            for handler in groups.iter_mut().flat_map(handlers_mut) {
                if let Some(old) = ours(handler, file, host) {
                    handler["command"] = command(Some(old))?.into();
                    is_there = true;
                }
            }
            if !is_there {
                groups.push(group(hook, file.layout, command(None)?));
            }
        }
        Ok(())
    })
}

pub fn remove(plan: &mut Plan, file: &HookFile, host: &Host) -> Result<()> {
    plan.edit(&file.file, "without our hooks", |document| {
        if registered(document, file, host)?.is_empty() {
            return Ok(());
        }
        drop_ours(document, file, host, &[])?;
        // A flat file must have both its keys, or not exist.
        let is_flat = file.layout != HookLayout::Grouped;
        if !is_flat || document.values.keys().all(|key| key == KEY || key == "version") {
            document.drop_if_empty(&[KEY])?;
        }
        if is_flat && !document.values.contains_key(KEY) {
            document.values.clear();
        }
        Ok(())
    })
}

/// Our commands, each with its event.
pub fn registered(
    document: &ConfigFile,
    file: &HookFile,
    host: &Host,
) -> Result<Vec<(String, Launch)>> {
    let mut found = Vec::new();
    for (event, mut groups) in document.table(&[KEY])?.cloned().unwrap_or_default() {
        let handlers = groups.as_array_mut().into_iter().flatten().flat_map(handlers_mut);
        found.extend(handlers.filter_map(|it| Some((event.clone(), ours(it, file, host)?))));
    }
    Ok(found)
}

pub fn group(hook: &Subscription, layout: HookLayout, command: String) -> Value {
    let runs = match layout {
        HookLayout::Grouped => vec![(KEY, json!([{ "type": "command", "command": command }]))],
        HookLayout::Flat => vec![("command", json!(command))],
        HookLayout::TypedFlat => vec![("type", json!("command")), ("command", json!(command))],
    };
    hook.matcher.map(|matcher| ("matcher", json!(matcher))).into_iter().chain(runs).collect()
}

/// In a flat file, a group is its own one handler.
fn handlers_mut(group: &mut Value) -> &mut [Value] {
    if group[KEY].is_array() {
        return group[KEY].as_array_mut().map_or(&mut [], Vec::as_mut_slice);
    }
    std::slice::from_mut(group)
}

/// The handler's command, if it is our hook. A pipeline or script that calls us is the user's own.
fn ours(handler: &Value, file: &HookFile, host: &Host) -> Option<Launch> {
    let launch = file.shell.parse(handler["command"].as_str()?)?;
    let args = launch.our_args()?;
    let is_operator = |word: &String| {
        word.trim_start_matches(['1', '2']).starts_with(['|', '&', '<', '>']) || word.ends_with(';')
    };
    let is_hook = args.windows(2).any(|pair| pair[0] == "hook" && pair[1] == host.name);
    (is_hook && !args.iter().any(is_operator)).then_some(launch)
}

/// Removes our hooks from all events but `kept`, with the groups and events that become empty.
fn drop_ours(
    document: &mut ConfigFile,
    file: &HookFile,
    host: &Host,
    kept: &[Subscription],
) -> Result<()> {
    let is_theirs = |handler: &Value| ours(handler, file, host).is_none();
    let keep_group = |group: &mut Value| match group.get_mut(KEY).and_then(Value::as_array_mut) {
        Some(handlers) => {
            handlers.extract_if(.., |it| !is_theirs(it)).count() == 0 || !handlers.is_empty()
        }
        None => is_theirs(group),
    };
    for (event, _) in registered(document, file, host)? {
        let groups = document.table_mut(&[KEY])?.get_mut(&event).and_then(Value::as_array_mut);
        if let Some(groups) = groups.filter(|_| kept.iter().all(|hook| hook.event != event)) {
            groups.retain_mut(keep_group);
            document.drop_if_empty(&[KEY, &event])?;
        }
    }
    Ok(())
}
