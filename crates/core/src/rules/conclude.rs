//! Concludes a chain, which makes an artifact.

use super::caller::Resumption;
use super::{Writer, check_room};
use crate::answer::{Answer, Artifact};
use crate::call::ConcludeCall;
use crate::limits::DEFAULT_TITLE_CHARS;
use crate::model::{ArtifactId, Body, Chain, Conclusion, Digest, Position, Status};
use crate::{Error, Result, read};

impl Writer<'_> {
    pub(super) fn conclude(&mut self, call: &ConcludeCall) -> Result<Answer> {
        let opening = || call.conclusion.trim_start().chars().take(DEFAULT_TITLE_CHARS).collect();
        let conclusion = Conclusion {
            artifact: ArtifactId::from_random(self.env.random()),
            title: call.title.clone().unwrap_or_else(opening),
            text: call.conclusion.clone(),
            save_as: call.save_as,
            step_count: 0,
            wants_upload: call.wants_upload,
            digest: call.digest(),
        };
        let digest = conclusion.digest.clone();
        let (mut chain, retried) = match &call.chain {
            Some(handle) => self.named_for(handle, &conclusion)?,
            None => self.unnamed_for(&digest)?,
        };
        let entry = match retried {
            Some(position) => self.transaction.entry(chain.place(position))?,
            None => {
                let conclusion = Conclusion { step_count: chain.head.steps, ..conclusion };
                Some(self.append(&mut chain, Body::Conclusion(conclusion))?)
            }
        };
        let artifact = entry.and_then(|entry| Artifact::new(chain, entry));
        let artifact =
            artifact.ok_or_else(|| Error::Invalid("The chain was removed meanwhile.".into()))?;
        self.caller.concluded(artifact.chain.place(artifact.position), &digest);
        let mut notices = Vec::new();
        self.review(&call.conclusion, retried.is_some(), call.was_redacted, &mut notices);
        Ok(Answer::Concluded { artifact, notices, upload: None })
    }

    /// The chain to conclude, and where the same conclusion already stands in it.
    fn unnamed_for(&mut self, digest: &Digest) -> Result<(Chain, Option<Position>)> {
        if let Some((chain, position)) = self.retried_by_caller(digest)? {
            return Ok((chain, Some(position)));
        }
        let continues = match self.caller.resumed {
            Some(Resumption::Artifact(artifact)) => Some(artifact),
            _ => None,
        };
        let chain = match self.latest()? {
            Some(latest) if continues.is_none() || latest.head.status != Status::Concluded => {
                latest
            }
            _ => self.create(None, continues)?,
        };
        Ok((chain, None))
    }

    /// Agents often name a chain only as they conclude it, and use one name many times.
    fn named_for(
        &mut self,
        name: &str,
        conclusion: &Conclusion,
    ) -> Result<(Chain, Option<Position>)> {
        let found = read::find_chain(self.transaction, &self.context.scope, name)?;
        let is_name_free = found.as_ref().is_none_or(|holder| {
            holder.name.as_deref() == Some(name) && holder.head.status == Status::Concluded
        });
        let can_take_name = |latest: &Chain| {
            latest.name.is_none()
                && latest.head.status != Status::Concluded
                && latest.project == self.context.scope.project.id
        };
        if is_name_free && let Some(mut latest) = self.latest()?.filter(can_take_name) {
            check_room(&latest, &Body::Conclusion(conclusion.clone()))?;
            if let Some(holder) = found {
                self.transaction.rename_chain(holder.key, None)?;
            }
            self.transaction.rename_chain(latest.key, Some(name))?;
            latest.name = Some(name.to_owned());
            return Ok((latest, None));
        }
        let chain = match found {
            Some(chain) => chain,
            None => self.create(Some(name), None)?,
        };
        let retried = self.retried_in(&chain, &conclusion.digest);
        Ok((chain, retried))
    }
}
