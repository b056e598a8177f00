//! Installs the TypeScript that opencode and OMP load in place of command hooks.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::Consent;
use super::plan::{self, Plan};
use crate::hosts::adapters::{self, OMP_PACKAGE};
use crate::hosts::config::document::Document;

const PROGRAM_LINE: &str = "const INSTALLED_BINARY: string =";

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

    pub fn folder(&self) -> PathBuf {
        match self {
            Self::Opencode(plugins) => plugins.clone(),
            Self::Omp { extensions, .. } => extensions.join(OMP_PACKAGE),
        }
    }

    fn files(&self, program: &str) -> Vec<(PathBuf, String)> {
        let files = match self {
            Self::Opencode(_) => vec![("seqthink.ts", adapters::opencode(program))],
            Self::Omp { .. } => adapters::omp(program),
        };
        files.into_iter().map(|(path, text)| (self.folder().join(path), text)).collect()
    }

    pub fn is_current(&self, program: &str) -> Result<bool> {
        for (file, text) in self.files(program) {
            if plan::read(&file)? != Some(text.into_bytes()) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The program that the installed adapter runs, if it is there and is ours.
    pub fn installed_program(&self) -> Result<Option<String>> {
        for (file, _) in self.files("") {
            let source = plan::read(&file)?.unwrap_or_default();
            if let Some(program) = program_in(&String::from_utf8_lossy(&source)) {
                return Ok(Some(program));
            }
        }
        Ok(None)
    }

    pub fn install(&self, plan: &mut Plan, program: &str, consent: Consent) -> Result<()> {
        let files = self.files(program);
        let taken = files.iter().map(|(file, _)| file).rfind(|file| file.exists());
        if let (Some(file), None) = (taken, self.installed_program()?) {
            bail!(
                "setup did not write {}, and will not overwrite it; move it away",
                file.display()
            );
        }
        let lists = self.rival_plugin_lists()?;
        let question = format!("Replace the OMP plugin {OMP_PACKAGE} with seqthink's?");
        if !lists.is_empty() && !consent(&question)? {
            bail!(
                "the OMP plugin {OMP_PACKAGE} has the same tool and flag, so nothing was changed; \
                 pass --replace to put seqthink in its place"
            );
        }
        for (file, key) in lists {
            plan.edit(&file, &format!("without the plugin {OMP_PACKAGE}"), |document| {
                document.table_mut(&[key])?.shift_remove(OMP_PACKAGE);
                Ok(())
            })?;
        }
        files.into_iter().try_for_each(|(file, text)| plan.put(&file, self.title(), Some(text)))
    }

    /// Those of OMP's tables of plugins that would load the same extension a second time.
    pub fn rival_plugin_lists(&self) -> Result<Vec<(PathBuf, &'static str)>> {
        let Self::Omp { plugins, .. } = self else { return Ok(Vec::new()) };
        let mut lists = Vec::new();
        for (name, key) in [("package.json", "dependencies"), ("omp-plugins.lock.json", "plugins")]
        {
            let file = plugins.join(name);
            if Document::read(&file)?.table(&[key])?.is_some_and(|it| it.contains_key(OMP_PACKAGE))
            {
                lists.push((file, key));
            }
        }
        Ok(lists)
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
    let (_, rest) = source.split_once(PROGRAM_LINE)?;
    let program: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    (!program.is_empty()).then_some(program)
}
