//! The chain rules: each write reads, decides and appends inside one transaction.

mod caller;
mod choice;
mod conclude;
mod evidence;
mod files;
mod pointer;
mod retract;
mod retry;
mod step;
mod turn;

pub use caller::Caller;
pub use files::{Files, fingerprints};
pub use retract::retraction_of;

use crate::answer::{Answer, Notice, NoticeKind};
use crate::brake::Verdict;
use crate::call::Call;
use crate::context::{Context, Env};
use crate::model::{ArtifactId, Body, Chain, ChainId, ChainKey, Entry, Position};
use crate::store::{ChainBy, NewChain, Transaction, advance_head};
use crate::{Error, Result, limits};

pub struct Writer<'a> {
    pub transaction: &'a mut dyn Transaction,
    pub env: &'a mut dyn Env,
    pub context: &'a Context,
    pub caller: &'a mut Caller,
}

impl Writer<'_> {
    /// Any error but the store's own leaves the store and the caller as they were.
    pub fn apply(&mut self, call: &Call, files: Files) -> Result<Answer> {
        self.caller.confirm(self.transaction)?;
        self.caller.catch_up(self.transaction, self.context, call)?;
        match call {
            Call::Step(call) => self.step(call, files).map(Answer::Step),
            Call::Conclude(call) => self.conclude(call),
            Call::Retract(call) => self.retract(call),
            Call::Outcome(chain, it) => self.save(*chain, it.step, Body::Outcome(it.clone())),
            Call::Upload(chain, it) => self.save(*chain, it.conclusion, Body::Upload(it.clone())),
            Call::Resume(_) | Call::Search(_) => Err(Error::Invalid("That is not a write.".into())),
        }
    }

    fn save(&mut self, id: ChainId, about: Position, body: Body) -> Result<Answer> {
        let chain = self.transaction.chain(ChainBy::Id(id))?;
        let chain = chain.filter(|chain| self.context.scope.reaches(chain));
        let mut chain =
            chain.ok_or_else(|| Error::Invalid("The chain was removed meanwhile.".into()))?;
        if !(Position::FIRST..=chain.head.last).contains(&about) {
            return Err(Error::Invalid(format!("The chain has no entry {}.", about.0)));
        }
        self.append(&mut chain, body)?;
        Ok(Answer::Saved)
    }

    fn existing(&mut self, chain: ChainKey) -> Result<Chain> {
        let removed = || Error::Invalid("The chain was removed meanwhile.".into());
        self.transaction.chain(ChainBy::Key(chain))?.ok_or_else(removed)
    }

    fn create(&mut self, name: Option<&str>, continues: Option<ArtifactId>) -> Result<Chain> {
        let id = ChainId(self.env.random() as u64);
        let project = &self.context.scope.project;
        let chain = self.transaction.create_chain(&NewChain { id, project, name, continues })?;
        if let Some(folder) = &self.context.scope.folder {
            self.transaction.registry().set_origin(chain.key, folder.stamp())?;
        }
        Ok(chain)
    }

    fn append(&mut self, chain: &mut Chain, body: Body) -> Result<Entry> {
        check_room(chain, &body)?;
        let entry = Entry {
            position: chain.head.last.next(),
            at: self.env.now(),
            author: self.context.author.clone(),
            body,
        };
        advance_head(self.transaction, chain, &entry)?;
        self.transaction.append(chain, std::slice::from_ref(&entry))?;
        Ok(entry)
    }

    /// Adds the notices that any step or conclusion can earn, and says whether to brake.
    fn review(
        &mut self,
        said: &str,
        is_retry: bool,
        was_redacted: bool,
        notices: &mut Vec<Notice>,
    ) -> bool {
        if was_redacted {
            notices.push(
                NoticeKind::Redacted.says(
                    "A credential was masked before this was saved. Refer to secrets by name.",
                ),
            );
        }
        let Verdict { times, should_warn, should_stop } = self.caller.brake.observe(said);
        if should_warn {
            let advice = if should_stop {
                "Stop thinking now: no next step is needed. Answer with what you have, or ask the user."
            } else {
                "If that is no progress, act on it, try something different, or conclude."
            };
            let message = format!("You have sent nearly the same {times} times. {advice}");
            notices.push(NoticeKind::Repeat.says(message));
        } else if is_retry {
            notices.push(NoticeKind::Repeat.says("This was already saved, and is kept once."));
        }
        should_stop
    }
}

pub(crate) fn check_room(chain: &Chain, body: &Body) -> Result<()> {
    let (held, limit, what) = match body {
        _ if chain.head.last.0 >= limits::ENTRIES_PER_CHAIN => {
            (chain.head.last.0, limits::ENTRIES_PER_CHAIN, "entries")
        }
        Body::Step(_) => (chain.head.steps, limits::STEPS_PER_CHAIN, "steps"),
        Body::Conclusion(_) => (chain.head.conclusions, limits::STEPS_PER_CHAIN, "conclusions"),
        Body::Outcome(_) | Body::Upload(_) | Body::Retraction(_) => return Ok(()),
    };
    if held < limit {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "Chain {:?} has reached the limit of {limit} {what}. Go on in a new chain: send step 1 with no chainId.",
        chain.handle()
    )))
}
