//! Installs the TypeScript that opencode and OMP load in place of command hooks.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Consent;
use super::document::Document;
use super::plan::Plan;
use crate::hosts::adapters::{self, OMP_PACKAGE};
use crate::system;

const PROGRAM_LINE: &str = "const INSTALLED_BINARY: string = ";

pub enum Adapter {
    Opencode(PathBuf),
    Omp { extensions: PathBuf, plugins: PathBuf },
}

impl Adapter {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Opencode(_) => "the plugin",
            Self::Omp { .. } => "the extension",
        }
    }

    pub fn files(&self, program: &str) -> Vec<(PathBuf, String)> {
        match self {
            Self::Opencode(folder) => {
                vec![(folder.join("seqthink.ts"), adapters::opencode(program))]
            }
            Self::Omp { extensions, .. } => (adapters::omp(program).into_iter())
                .map(|(path, text)| (extensions.join(OMP_PACKAGE).join(path), text))
                .collect(),
        }
    }

    /// The program that the installed adapter runs, if it is there and is ours.
    pub fn installed_program(&self) -> Result<Option<String>> {
        for (file, _) in self.files("") {
            if let Some(program) = system::read_text(&file)?.as_deref().and_then(program_in) {
                return Ok(Some(program));
            }
        }
        Ok(None)
    }

    pub fn install(&self, plan: &mut Plan, program: &str, consent: Consent) -> Result<()> {
        let files = self.files(program);
        let taken = files.iter().map(|(file, _)| file).rfind(|file| file.exists());
        if let (Some(file), None) = (taken, self.installed_program()?) {
            let file = file.display();
            if !consent(&format!("Replace {file}, which is not seqthink's?"))? {
                bail!("{file} is not seqthink's, so nothing was changed; pass --replace");
            }
        }
        if let Some(list) = self.rival_plugin_list()? {
            let question = format!("Replace the OMP plugin {OMP_PACKAGE} with seqthink's?");
            if !consent(&question)? {
                bail!(
                    "the OMP plugin {OMP_PACKAGE} has the same tool and flag, so nothing was \
                     changed; pass --replace to take it out of {}",
                    list.display()
                );
            }
            plan.edit(&list, &format!("without the plugin {OMP_PACKAGE}"), |document| {
                document.table_mut(&["dependencies"])?.shift_remove(OMP_PACKAGE);
                Ok(())
            })?;
        }
        files.into_iter().try_for_each(|(file, text)| plan.put(&file, self.title(), Some(text)))
    }

    /// OMP's list of plugins, if it has one that would load beside ours.
    pub fn rival_plugin_list(&self) -> Result<Option<PathBuf>> {
        let Self::Omp { plugins, .. } = self else { return Ok(None) };
        let list = plugins.join("package.json");
        let document = Document::read(&list)?;
        let listed = document.table(&["dependencies"])?;
        Ok(listed.is_some_and(|it| it.contains_key(OMP_PACKAGE)).then_some(list))
    }

    pub fn remove(&self, plan: &mut Plan) -> Result<()> {
        if self.installed_program()?.is_some() {
            for (file, _) in self.files("") {
                plan.put(&file, self.title(), None)?;
                if let Self::Omp { extensions, .. } = self {
                    let folders = file.ancestors().skip(1).take_while(|it| it != extensions);
                    folders.for_each(|folder| plan.remove_if_empty(folder));
                }
            }
        }
        Ok(())
    }
}

fn program_in(source: &str) -> Option<String> {
    let (_, rest) = source.split_once(PROGRAM_LINE.trim_end())?;
    serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()
}
