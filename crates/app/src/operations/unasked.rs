//! What a hook tells a conversation unasked, in one request for each event.

use std::collections::{BTreeSet, HashSet};

use seqthink_core::context::{Context, Scope};
use seqthink_core::model::{ChainKey, FindingId};
use seqthink_core::recall::{self, FileFindings, FileQuery, Told};
use seqthink_core::store::{Access, Store, Transaction};
use seqthink_core::{Error, Result, brief, read};
use serde::{Deserialize, Serialize};

use super::operation::Operation;

/// How many of a conversation's latest chains are kept out of what it is told at a prompt.
const OWN_CHAINS: usize = 32;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recall {
    /// The names or ids of the chains that the conversation wrote to or resumed, latest last.
    pub own_chains: Vec<String>,
    pub told: Told,
    /// The findings that it wrote, or saw in a tool's reply.
    pub seen: BTreeSet<FindingId>,
    /// Asks for the briefs of its chains, or failing that, the notes for a fresh start.
    pub wants_brief: bool,
    /// A prompt or a plan, already masked. It is a query, and is kept nowhere.
    pub text: Option<String>,
    pub files: Vec<FileQuery>,
    pub findings_per_file: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Recalled {
    pub brief: Option<String>,
    pub related: Option<String>,
    /// Including what `related` tells.
    pub told: Told,
    /// In the order asked.
    pub files: Vec<FileFindings>,
}

impl Recall {
    pub const MAX_FILES: usize = 16;
    pub const MAX_FINDINGS_PER_FILE: usize = 200;

    fn own_keys(&self, transaction: &mut dyn Transaction, scope: &Scope) -> Result<Vec<ChainKey>> {
        let (mut keys, mut seen) = (Vec::new(), HashSet::new());
        for handle in self.own_chains.iter().rev().filter(|&it| seen.insert(it)).take(OWN_CHAINS) {
            match read::find_chain(transaction, scope, handle) {
                Ok(chain) => keys.extend(chain.map(|chain| chain.key)),
                Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(keys)
    }
}

impl Operation for Recall {
    type Reply = Recalled;

    fn run(&self, store: &mut dyn Store, Context { scope, .. }: &Context) -> Result<Recalled> {
        let transaction = &mut *store.begin(Access::Read)?;
        let mut reply = Recalled { told: self.told.clone(), ..Recalled::default() };
        if self.wants_brief {
            reply.brief = match brief::after_compaction(transaction, scope, &self.own_chains)? {
                None => brief::at_start(transaction, scope)?,
                own => own,
            };
        }
        if let Some(text) = &self.text {
            let own = self.own_keys(transaction, scope)?;
            reply.related = recall::at_prompt(transaction, scope, text, &own, &mut reply.told)?;
        }
        let limit = self.findings_per_file.min(Self::MAX_FINDINGS_PER_FILE);
        for file in self.files.iter().take(Self::MAX_FILES) {
            let known = (&reply.told, &self.seen);
            reply.files.push(recall::at_file(transaction, &scope.project.id, file, known, limit)?);
        }
        Ok(reply)
    }
}
