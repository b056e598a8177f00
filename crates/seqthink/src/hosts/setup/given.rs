//! How the settings given to `setup` bear on a host's entry for the server.

use anyhow::Result;
use seqthink_core::dialect::Dialect;

#[expect(unused_imports, reason = "this file and that import go together")]
use super::document::set_keeping_comments;
use super::host::Scope;
use super::launch::Launch;
use super::program::plain;
use crate::mcp::Toolbox;
use crate::settings::{Changes, Settings, as_folder, given};
use crate::upstream;

pub const SETTINGS: [&str; 6] = ["store", "project", "agent", "dialect", "upstream", "zerodb"];

pub struct Saved {
    changes: Changes,
    /// A folder that a user-wide server is tied to. This concerns one host, and stays in its entry.
    folder: Option<String>,
    has_upstream: bool,
    pub has_dialect: bool,
}

impl Saved {
    /// Refuses what would keep the server from starting.
    pub fn given(settings: &Settings, scope: Scope) -> Result<Self> {
        Toolbox::load(settings, &upstream::Options::default())?;
        let is_user_wide = scope == Scope::User;
        let heading =
            (!is_user_wide).then(|| plain(settings.folder().root()).display().to_string());
        let folder = given(settings.flags.project.as_deref()).and_then(as_folder);
        Ok(Self {
            changes: Changes::given(settings, heading)?,
            folder: folder.filter(|_| is_user_wide).map(|it| it.display().to_string()),
            has_upstream: settings.upstream()?.is_some(),
            has_dialect: settings.dialect()?.is_some(),
        })
    }

    /// Takes out of a server's entry whatever would outrank these settings.
    pub fn apply_to(&self, launch: &mut Launch) {
        for (name, _) in &self.changes.values {
            launch.unset(name);
        }
        if self.has_upstream && launch.setting("dialect") != Some(Dialect::Interleaved.name()) {
            launch.unset("dialect");
        }
        if let Some(folder) = &self.folder {
            launch.set("project", folder);
        }
    }

    pub fn pending(self) -> Result<Option<Self>> {
        Ok(self.changes.pending()?.map(|changes| Self { changes, ..self }))
    }

    pub fn describe(&self) -> String {
        self.changes.describe()
    }

    pub fn write(&self) -> Result<()> {
        self.changes.write()
    }
}
