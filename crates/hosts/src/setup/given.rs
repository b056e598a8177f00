//! How the settings given to `setup` bear on a host's entry for the server.

use anyhow::Result;
use seqthink_core::dialect::Dialect;

use crate::config::launch::Launch;
use crate::description::HostConfig;
use seqthink_app::Location;
use seqthink_app::remote::Server;
use seqthink_app::settings::{Changes, Settings, as_folder, given};

pub struct GivenSettings {
    /// What goes in our config file, for the server, the hooks and the commands alike.
    pub changes: Changes,
    /// A folder that a user-wide server is tied to. This concerns one host, and stays in its entry.
    folder: Option<String>,
    has_upstream: bool,
    pub has_dialect: bool,
    /// Whether `--store` was given.
    pub has_store: bool,
    /// The `seqthink serve` that the settings name.
    pub server: Option<Server>,
}

impl GivenSettings {
    pub fn new(settings: &Settings, config: &HostConfig) -> Result<Self> {
        settings.recall()?;
        let heading = config.is_in_project().then(|| config.root.display().to_string());
        let folder = given(settings.flags.project.as_deref()).and_then(as_folder);
        Ok(Self {
            changes: Changes::given(settings, heading)?,
            folder: folder.filter(|_| !config.is_in_project()).map(|it| it.display().to_string()),
            has_upstream: settings.upstream()?.is_some(),
            has_store: given(settings.flags.store.as_deref()).is_some(),
            server: match settings.store()? {
                Location::Remote(server) => Some(server),
                _ => None,
            },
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
}
