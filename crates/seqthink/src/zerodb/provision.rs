//! Makes an account where there is none, once for all the agents that share a folder.

use std::io::Write;
use std::path::Path;

use anyhow::Context;
use seqthink_core::model::Digest;

use super::api::{self, Fault};
use super::credentials::{Account, Saved, Source, variable};
use super::lock;
use seqthink_app::system;

impl Source {
    /// The account, which is made if need be. `lapsed` is one to replace, if nobody has yet.
    pub async fn provide(&self, lapsed: Option<&Account>) -> Result<Account, Fault> {
        let found = self.account()?;
        let (folder, base) = match self {
            Self::Environment(account) => return Ok(account.clone()),
            Self::Folder { folder, base } => (folder, base.as_ref()),
        };
        let is_good = |account: &Account| lapsed.is_none_or(|old| old.api_key != account.api_key);
        if let Some(account) = found.filter(is_good) {
            return Ok(account);
        }
        let _alone = lock::acquire(&folder.join("seqthink.lock")).await?;
        let saved = Saved::find(folder, base)?;
        if let Some(account) = saved.account.filter(is_good) {
            return Ok(account);
        }
        let account = api::provision(&saved.base).await?;
        save(&saved.path, &account)
            .with_context(|| format!("cannot write {}", saved.path.display()))?;
        tokio::spawn(self.send_claim_link(account.clone()));
        Ok(account)
    }

    /// Sends `ZERODB_EMAIL` the link, once for each account and address. After a failure, the next
    /// start tries again.
    pub fn send_claim_link(&self, account: Account) -> impl Future<Output = Option<()>> + use<> {
        let folder = match self {
            Self::Folder { folder, .. } if !account.claimed => Some(folder.clone()),
            _ => None,
        };
        async move {
            let (email, link) = (variable("ZERODB_EMAIL")?, account.claim_url.as_ref()?);
            let name = Digest::of(format!("{email} {link}").as_bytes());
            let receipt = folder?.join(format!("claim-email.{}", name.as_str()));
            let mut receipt = lock::acquire(&receipt).await.ok()?;
            if receipt.metadata().ok()?.len() == 0 {
                api::send_claim_email(&account, &email).await.ok()?;
                writeln!(receipt, "Sent at {}", system::now()).ok()?;
            }
            Some(())
        }
    }
}

/// The old file is kept, since its claim link may still rescue the old account's artifacts.
fn save(path: &Path, account: &Account) -> std::io::Result<()> {
    if path.exists() {
        std::fs::rename(path, path.with_extension(format!("expired-{}.json", system::now().0)))?;
    }
    system::write_atomically(path, &serde_json::to_vec_pretty(account)?)
}
