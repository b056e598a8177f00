//! Which token goes to a server. A saved one goes only to the origin that it was saved for.

use super::{Settings, Values, given};
use crate::Location;
use crate::remote::Server;

/// There is no flag, since other users of a machine can read a command line.
pub fn token_variable() -> Option<String> {
    given(std::env::var("SEQTHINK_TOKEN").ok().as_deref()).map(str::to_owned)
}

impl Settings {
    /// The same settings with a token for this server, which `setup` will save.
    pub fn with_token(&self, server: &Server, token: String) -> Self {
        let (token, token_origin) = (Some(token), Some(server.origin()));
        let flags = Values { token, token_origin, ..self.flags.clone() };
        Self::new(flags, self.config.clone(), self.start.clone())
    }

    pub(super) fn token_for(&self, server: &Server) -> Option<String> {
        let (top, origin) = (&self.config.top, server.origin());
        let is_for_this = |section: &Values| saved_origin(section, top).as_ref() == Some(&origin);
        let own = |section: &Values| section.token.clone().filter(|_| is_for_this(section));
        // A shell may export one team's token while a project uses another team's server.
        let variable = token_variable().filter(|token| {
            let sections = || top.projects.values().chain([top]);
            let holders = || sections().filter(|it| it.token.as_ref() == Some(token));
            holders().next().is_none() || holders().any(is_for_this)
        });
        own(&self.flags).or(variable).or_else(|| self.configured(own))
    }
}

/// A token that was written in by hand is for the store beside it, else for the one at the top.
fn saved_origin(section: &Values, top: &Values) -> Option<String> {
    let url = [&section.token_origin, &section.store, &top.store].into_iter().flatten().next()?;
    match url.parse() {
        Ok(Location::Remote(server)) => Some(server.origin()),
        _ => None,
    }
}
