//! Installs and removes the TypeScript that some hosts load in place of command hooks.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use seqthink_core::text;

use super::plan::{Consent, Plan};
use crate::config::file::{ConfigFile, read_bytes};
use crate::description::{Adapter, Host, RivalPlugin};

/// The start of the line where an adapter holds the binary's path, which is empty in its source.
const PROGRAM_LINE: &str = "const INSTALLED_BINARY: string =";

pub fn install(
    plan: &mut Plan,
    adapter: &Adapter,
    host: &Host,
    program: &str,
    consent: Consent,
) -> Result<()> {
    let existing = files(adapter, program).map(|(file, _)| file).filter(|it| it.exists()).last();
    if let (Some(file), None) = (existing, installed_program(adapter)?) {
        bail!("setup did not write {}, and will not overwrite it; move it away", file.display());
    }
    if let Some(rival @ RivalPlugin { name, .. }) = &adapter.rival {
        let (tables, plugin) =
            (tables_listing(rival)?, format!("the {} plugin {name}", host.title));
        ensure!(
            tables.is_empty() || consent(&format!("Replace {plugin} with seqthink's?"))?,
            "{plugin} has the same tool and flag, so nothing was changed; pass --replace to put \
             seqthink in its place"
        );
        for (file, key) in tables {
            plan.edit(file, &format!("without the plugin {name}"), |document| {
                document.table_mut(&[key])?.shift_remove(*name);
                Ok(())
            })?;
        }
    }
    files(adapter, program).try_for_each(|(file, text)| plan.put(&file, adapter.title, Some(text)))
}

pub fn remove(plan: &mut Plan, adapter: &Adapter) -> Result<()> {
    if installed_program(adapter)?.is_some() {
        for (file, _) in files(adapter, "") {
            plan.put(&file, adapter.title, None)?;
            let is_ours = |it: &&Path| adapter.owns_folder && it.starts_with(&adapter.folder);
            file.ancestors().skip(1).take_while(is_ours).for_each(|it| plan.remove_if_empty(it));
        }
    }
    Ok(())
}

/// Each file's path and text, for an adapter that runs `program`.
fn files(adapter: &Adapter, program: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let [unset, set] = ["", program].map(|path| format!("{PROGRAM_LINE} {};", text::json(&path)));
    let sources = adapter.sources.iter();
    sources.map(move |(path, source)| (adapter.folder.join(path), source.replacen(&unset, &set, 1)))
}

pub fn is_current(adapter: &Adapter, program: &str) -> Result<bool> {
    for (file, text) in files(adapter, program) {
        if read_bytes(&file)? != Some(text.into_bytes()) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The program that the installed adapter runs, if it is there and is ours.
pub fn installed_program(adapter: &Adapter) -> Result<Option<String>> {
    for (file, _) in files(adapter, "") {
        let source = read_bytes(&file)?.unwrap_or_default();
        if let Some(program) = program_in(&String::from_utf8_lossy(&source)) {
            return Ok(Some(program));
        }
    }
    Ok(None)
}

fn program_in(source: &str) -> Option<String> {
    let (_, rest) = source.split_once(PROGRAM_LINE)?;
    let program: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    (!program.is_empty()).then_some(program)
}

/// Those of the host's tables of plugins that list this one.
pub fn tables_listing(rival: &RivalPlugin) -> Result<Vec<(&Path, &str)>> {
    let mut tables = Vec::new();
    for (file, key) in &rival.tables {
        if ConfigFile::read(file)?.table(&[key])?.is_some_and(|it| it.contains_key(rival.name)) {
            tables.push((file.as_path(), *key));
        }
    }
    Ok(tables)
}
