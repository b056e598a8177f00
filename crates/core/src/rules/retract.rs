//! Withdraws a decision or a dead end by appending a revision of its step.

use super::Writer;
use super::pointer::CANDIDATES;
use crate::answer::StepAnswer;
use crate::model::{Body, ChainKey, Pointer, Status, Step, StepNumber};
use crate::{Error, Result, read, text};

impl Writer<'_> {
    pub(super) fn retract(&mut self, chain: ChainKey, number: StepNumber) -> Result<StepAnswer> {
        let mut chain = self.existing(chain)?;
        let positions = self.transaction.numbered(chain.key, number, CANDIDATES)?;
        let mut problem =
            if positions.is_empty() { "does not exist" } else { "has no decision or dead end" };
        for position in positions {
            let entry = self.transaction.entry(chain.place(position))?;
            let Some(wrong) = entry.as_ref().and_then(|entry| entry.step()) else { continue };
            let claims = [("the decision", &wrong.decided), ("the dead end", &wrong.ruled_out)];
            let claims: Vec<_> = (claims.iter())
                .filter_map(|(what, claim)| {
                    Some(format!("{what} \"{}\"", text::line(claim.as_ref()?, 200)))
                })
                .collect();
            if claims.is_empty() {
                continue;
            }
            if read::is_revised(self.transaction, chain.place(position))? {
                problem = "is already revised";
                continue;
            }
            let own = StepNumber(chain.head.highest_number.saturating_add(1));
            let step = Step {
                total: chain.head.total.max(own.0),
                next_needed: chain.head.status == Status::Open,
                is_revision: true,
                revises: Some(Pointer { number, position: Some(position) }),
                branch: wrong.branch.clone(),
                ..Step::new(own, format!("Retracted {} of step {number}.", claims.join(" and ")))
            };
            let position = self.append(&mut chain, Body::Step(step.clone()))?.position;
            let notices = Vec::new();
            return Ok(StepAnswer {
                chain,
                position,
                step,
                notices,
                is_retry: false,
                is_braked: false,
            });
        }
        Err(Error::Invalid(format!("Step {number} of chain {:?} {problem}.", chain.handle())))
    }
}
