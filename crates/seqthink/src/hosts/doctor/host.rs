//! Checks one host's servers, hooks and adapter, user-wide and in this project.

use anyhow::{Context, Result};

use super::runner::Runner;
use super::{Finding, fault, switches};
use crate::hosts::config::document::Document;
use crate::hosts::config::entry;
use crate::hosts::config::launch::{FOLDER_VARIABLES, Launch, moved_folders};
use crate::hosts::setup::adapter::Adapter;
use crate::hosts::setup::host::{HookFile, Host, Scope, Site};
use crate::hosts::setup::servers::{self, Server};
use crate::hosts::setup::{hooks, plan};
use crate::project::Folder;

/// Nothing, for a host that does not have seqthink.
pub fn examine(host: Host, project: &Folder, runner: &mut Runner) -> Vec<Finding> {
    let scopes = [Scope::User, Scope::Project].into_iter();
    let sites: Vec<Site> = scopes.filter_map(|it| Site::find(host, it, project).ok()).collect();
    let mut check =
        Check { runner, findings: Vec::new(), server: None, hooks: Vec::new(), has_remote: false };
    if sites.iter().any(mentions_us)
        && let Err(error) = check.host(&sites)
    {
        let mend = "Correct the file. Until then, setup leaves it as it is.";
        check.findings.push(fault(format!("{error:#}"), mend));
    }
    check.findings
}

/// A file that cannot be parsed is our concern only if we may be in it.
fn mentions_us(site: &Site) -> bool {
    let settings =
        site.servers.iter().map(|it| &it.file).chain(site.hooks.iter().map(|it| &it.file));
    let has_our_name = |content: Vec<u8>| memchr::memmem::find(&content, b"seqthink").is_some();
    settings.filter_map(|file| plan::read(file).ok()?).any(has_our_name)
        || site.adapter.as_ref().is_some_and(|it| matches!(it.installed_program(), Ok(Some(_))))
}

struct Check<'a> {
    runner: &'a mut Runner,
    findings: Vec<Finding>,
    /// The sites where a server was found last, and where hooks or an adapter were.
    server: Option<&'a Site>,
    hooks: Vec<&'a Site>,
    /// Whether a server has our name but runs elsewhere, such as over HTTP.
    has_remote: bool,
}

impl<'a> Check<'a> {
    fn host(&mut self, sites: &'a [Site]) -> Result<()> {
        let mut rivals = Vec::new();
        for site in sites {
            for server in servers::configured(site)? {
                if server.is_ours() {
                    self.server(site, &server);
                } else {
                    rivals.extend(server.offer(site).map(Finding::Note));
                    self.has_remote |= server.name == servers::NAME;
                }
            }
            if let Some(file) = &site.hooks {
                self.hooks(site, file)?;
            }
            if let Some(adapter) = &site.adapter {
                self.adapter(site, adapter)?;
            }
        }
        self.findings.extend(rivals);
        if !self.hooks.is_empty() {
            for site in sites {
                self.findings.extend(switches::hooks_turned_off(site)?);
            }
        }
        for site in &self.hooks {
            self.findings.extend(switches::hooks_untrusted(site, &sites[0])?);
        }
        self.findings.extend(self.missing_or_doubled());
        Ok(())
    }

    fn missing_or_doubled(&self) -> Option<Finding> {
        Some(match (self.server, &self.hooks[..]) {
            (Some(site), []) if site.hooks.is_some() || site.adapter.is_some() => {
                let part = site.adapter.as_ref().map_or("the hooks", Adapter::title);
                fault(format!("Without {part} there is no gate and no brief."), run_setup(site))
            }
            (None, [site, ..]) if !site.servers.is_empty() && !self.has_remote => {
                fault("There is no server, so the model has no step tool.", run_setup(site))
            }
            (_, [_, project]) => Finding::Note(format!(
                "seqthink is set up both user-wide and here. One is enough: {} --remove",
                project.setup_command()
            )),
            _ => return None,
        })
    }

    fn server(&mut self, site: &'a Site, Server { list, name, entry, launch }: &Server) {
        self.server = Some(site);
        let (what, setup) =
            (format!("The server {name:?} in {}", list.file.display()), site.setup_command());
        if entry::is_disabled(entry) {
            let mend = format!("Turn it on in {}.", site.host.title());
            return self.findings.push(fault(format!("{what} is disabled."), mend));
        }
        self.findings.push(match self.runner.probe(&what, launch, list.is_in_project, &setup) {
            Ok(step_tool) => Finding::Fine(format!("{what} answers, with the tool {step_tool}")),
            Err(finding) => finding,
        });
        for setting in launch.guarded_settings() {
            let mend =
                format!("Delete it, or move it to your config file: {setup} --{setting}=VALUE");
            if list.is_in_project {
                let why = "which no file in a repository should choose";
                self.findings.push(fault(format!("{what} sets {setting}, {why}."), mend));
            } else if setting == "store" {
                let why = "which hooks and commands do not see";
                self.findings.push(Finding::Note(format!("{what} sets a store, {why}. {mend}")));
            }
        }
        self.folders(site, &what, launch);
    }

    fn folders(&mut self, site: &Site, what: &str, launch: &Launch) {
        let moved = if site.scope == Scope::User { moved_folders() } else { Default::default() };
        let mut names = FOLDER_VARIABLES.iter().map(|(name, _)| *name);
        if let Some(name) = names.find(|name| launch.env.get(*name) != moved.get(*name)) {
            let why = "so it may use other settings or another store";
            let what = format!("{what} has another {name} than this shell, {why}.");
            self.findings.push(fault(what, run_setup(site)));
        }
    }

    fn hooks(&mut self, site: &'a Site, file: &HookFile) -> Result<()> {
        let registered = hooks::registered(&Document::read(&file.file)?, file, site.host)
            .with_context(|| file.file.display().to_string())?;
        if registered.is_empty() {
            return Ok(());
        }
        self.hooks.push(site);
        let (name, before) = (file.file.display(), self.findings.len());
        let events = file.hooks.iter().map(|hook| hook.event);
        let missing: Vec<_> =
            events.filter(|it| registered.iter().all(|(at, _)| at != it)).collect();
        if !missing.is_empty() {
            let what = format!("{name} has no hook for {}.", missing.join(", "));
            self.findings.push(fault(what, run_setup(site)));
        }
        let mut commands: Vec<&Launch> = registered.iter().map(|(_, launch)| launch).collect();
        commands.dedup();
        for launch in commands {
            let what = format!("A hook in {name}");
            let own = launch.our_args().map_or(0, <[_]>::len);
            let args = launch.args.iter().take(launch.args.len() - own).cloned().collect();
            self.program(site, &what, &Launch { args, ..launch.clone() });
            self.folders(site, &what, launch);
        }
        if self.findings.len() == before {
            self.findings.push(Finding::Fine(format!("The hooks in {name} are all there")));
        }
        Ok(())
    }

    fn adapter(&mut self, site: &'a Site, adapter: &Adapter) -> Result<()> {
        let Some(program) = adapter.installed_program()? else { return Ok(()) };
        self.hooks.push(site);
        let what = format!("The adapter in {}", adapter.folder().display());
        let before = self.findings.len();
        if !adapter.is_current(&program)? {
            let what = format!("{what} is not the one that this seqthink installs.");
            self.findings.push(fault(what, run_setup(site)));
        }
        if !adapter.rival_plugin_lists()?.is_empty() {
            let mend = format!("{} --replace", run_setup(site));
            self.findings.push(fault("A plugin of the same name is loaded as well.", mend));
        }
        self.program(site, &what, &Launch::of(program));
        if self.findings.len() == before {
            self.findings
                .push(Finding::Fine(format!("{what} is current, and its program answers")));
        }
        Ok(())
    }

    /// A handshake shows that the program starts and can read the settings.
    fn program(&mut self, site: &Site, what: &str, launch: &Launch) {
        let is_in_project = site.scope == Scope::Project;
        let outcome = self.runner.probe(what, launch, is_in_project, &site.setup_command());
        self.findings.extend(outcome.err());
    }
}

fn run_setup(site: &Site) -> String {
    format!("Run: {}", site.setup_command())
}
