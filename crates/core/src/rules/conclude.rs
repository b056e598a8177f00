//! Concludes a chain, which makes an artifact.

use super::caller::{ChainCursor, Resumption};
use super::choice::guessed;
use super::evidence::weigh;
use super::{Writer, check_room};
use crate::answer::{Answer, Artifact, Notice, NoticeKind};
use crate::call::ConcludeCall;
use crate::limits::DEFAULT_TITLE_CHARS;
use crate::model::{ArtifactId, Body, Chain, Conclusion, Digest, Entry, Status};
use crate::{Error, Result, read, text};

impl Writer<'_> {
    pub(super) fn conclude(&mut self, call: &ConcludeCall) -> Result<Answer> {
        let opening = || call.conclusion.trim_start().chars().take(DEFAULT_TITLE_CHARS).collect();
        let conclusion = Conclusion {
            artifact: ArtifactId::from_random(self.env.random()),
            title: call.title.clone().unwrap_or_else(opening),
            text: call.conclusion.clone(),
            save_as: call.save_as,
            step_count: 0,
            unseen_steps: 0,
            wants_upload: call.wants_upload,
            digest: call.digest(),
        };
        let (digest, mut notices) = (conclusion.digest.clone(), Vec::new());
        let scope = &self.context.scope;
        let named = call.chain.as_ref().map(|name| read::find_chain(self.transaction, scope, name));
        let named = named.transpose()?.flatten();
        let original = self.original_conclusion(call, named.as_ref(), &digest)?;
        let is_retry = original.is_some();
        let (chain, entry) = match original {
            Some(original) => original,
            None => {
                let mut chain = self.chain_to_conclude(call, named, &conclusion, &mut notices)?;
                let conclusion = Conclusion { step_count: chain.head.steps, ..conclusion };
                let entry = self.append(&mut chain, Body::Conclusion(conclusion))?;
                (chain, entry)
            }
        };
        if chain.head.steps == 0 {
            notices.push(NoticeKind::GuessedChain.says(
                "No steps of yours were found, so this artifact holds only the conclusion. If you \
                 recorded steps, conclude again with their chain_id.",
            ));
        }
        let artifact = Artifact::new(chain, entry);
        let artifact =
            artifact.ok_or_else(|| Error::Invalid("The chain was removed meanwhile.".into()))?;
        self.caller.concluded(artifact.chain.place(artifact.position), &digest);
        self.review(&call.conclusion, is_retry, call.was_redacted, &mut notices);
        Ok(Answer::Concluded { artifact, notices, upload: None })
    }

    /// The first try may have named its chain, and been given `NAME-2`.
    fn original_conclusion(
        &mut self,
        call: &ConcludeCall,
        named: Option<&Chain>,
        digest: &Digest,
    ) -> Result<Option<(Chain, Entry)>> {
        let asked = call.chain.as_deref();
        let is_as_asked = |(chain, _): &(Chain, Entry)| {
            asked
                .is_none_or(|name| chain.name.as_ref().is_some_and(|it| read::is_variant(it, name)))
        };
        match (self.original(None, digest)?.filter(is_as_asked), named) {
            (None, Some(chain)) if !self.wants_name_of(chain, asked)? => {
                self.original(Some(chain), digest)
            }
            (found, _) => Ok(found),
        }
    }

    /// Agents often name a chain only as they conclude it, and use one name many times.
    fn chain_to_conclude(
        &mut self,
        call: &ConcludeCall,
        named: Option<Chain>,
        conclusion: &Conclusion,
        notices: &mut Vec<Notice>,
    ) -> Result<Chain> {
        let asked = call.chain.as_deref();
        if let Some(chain) = named
            && !self.wants_name_of(&chain, asked)?
        {
            return Ok(chain);
        }
        let continues = match self.caller.resumed {
            Some(Resumption::Artifact(artifact)) => Some(artifact),
            _ => None,
        };
        let own = self.own_to_conclude(call, notices)?;
        let Some(mut chain) =
            own.filter(|it| continues.is_none() || it.head.status != Status::Concluded)
        else {
            return self.create(asked, continues);
        };
        if let Some(asked) = asked {
            check_room(&chain, &Body::Conclusion(conclusion.clone()))?;
            let name = read::free_name(self.transaction, &[&chain.project], asked)?;
            self.transaction.rename_chain(chain.key, Some(&name))?;
            if name != asked {
                let [asked, name] = [asked, &name].map(|it| text::quoted(it, usize::MAX));
                let message = format!("Another chain is named {asked}, so yours is {name}.");
                notices.push(NoticeKind::Renamed.says(message));
            }
            chain.name = Some(name);
        }
        Ok(chain)
    }

    /// Whether the caller means to give a holder's name to a chain of their own.
    fn wants_name_of(&mut self, holder: &Chain, asked: Option<&str>) -> Result<bool> {
        if self.caller.latest().is_none() {
            self.recover_chains()?;
        }
        let is_known =
            self.caller.cursor(holder.key).is_some() || self.caller.last_read == Some(holder.key);
        Ok(holder.name.as_deref() == asked
            && (holder.head.status == Status::Concluded || !is_known)
            && self.latest()?.is_some_and(|latest| self.can_take_name(&latest)))
    }

    fn can_take_name(&self, chain: &Chain) -> bool {
        chain.name.is_none()
            && chain.head.status != Status::Concluded
            && chain.project == self.context.scope.project.id
    }

    /// The caller's latest chain, unless another of theirs that awaits a conclusion suits it better.
    fn own_to_conclude(
        &mut self,
        call: &ConcludeCall,
        notices: &mut Vec<Notice>,
    ) -> Result<Option<Chain>> {
        if self.caller.latest().is_none() {
            self.recover_chains()?;
        }
        let Some(latest) = self.latest()? else { return Ok(None) };
        let can_conclude =
            |this: &Self, chain: &Chain| call.chain.is_none() || this.can_take_name(chain);
        let (status, mut candidates) = (latest.head.status, Vec::new());
        let is_rival = |it: &&ChainCursor| match (status, it.status) {
            (_, Status::Concluded) | (Status::Finished, Status::Open) => false,
            (Status::Open, _) => true,
            _ => !it.is_left,
        };
        let cursors = self.caller.cursors.iter().rev().filter(|_| self.caller.resumed.is_none());
        for cursor in cursors.filter(|it| it.chain == latest.key || is_rival(it)) {
            let chain = self.transaction.peek(cursor.chain)?.filter(|it| can_conclude(self, it));
            let chain =
                chain.filter(|it| it.key == latest.key || it.head.status != Status::Concluded);
            candidates.extend(chain.map(|chain| (chain, cursor.clone())));
        }
        let Some((other, _)) = candidates.iter().find(|(chain, _)| chain.key != latest.key) else {
            return Ok(Some(latest).filter(|it| can_conclude(self, it)));
        };
        let evidence = weigh(self.transaction, &call.conclusion, None, &candidates)?;
        let rank = |(at, (chain, _)): &(usize, &(Chain, ChainCursor))| {
            // Positive floats sort as their bits do.
            (evidence[*at].rare_words.to_bits(), chain.head.status != Status::Concluded)
        };
        let best = candidates.iter().enumerate().rev().max_by_key(rank).map_or(other, |it| &it.1.0);
        notices.push(guessed(best, if best.key == latest.key { other } else { &latest }));
        self.existing(best.key).map(Some)
    }
}
