//! The think-first gate: one agent's progress through one user prompt, as a pure state machine.

mod policy;
mod tools;

use serde::{Deserialize, Serialize};

pub use self::policy::{GateScope, MAX_THOUGHTS, Policy};
pub use self::tools::{Action, Toolset, our_tool};
use crate::model::Digest;
use crate::text;

/// How often one prompt's early stop is sent back.
const REFUSED_STOPS: u32 = 3;
/// Denials with no step between them. Past this, the agent is taken to lack the step tool.
const DENIALS: u32 = 10;

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    /// The distinct steps, up to as many as are asked for.
    steps: Vec<Digest>,
    denials: u32,
    refused_stops: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Verdict {
    /// The gate has no objection. It never approves: the host's own permissions still apply.
    Pass,
    /// With the reason, for the model.
    Deny(String),
    /// The action goes ahead, with this notice for the user.
    GiveUp(String),
}

impl Gate {
    /// What to tell the model up front, unless nothing holds it back.
    pub fn instruction(&self, policy: &Policy) -> Option<String> {
        let (steps, tool) =
            (text::count(policy.thoughts, "distinct step"), policy.step_tool.name());
        let held = match policy.scope {
            GateScope::All => "use any other tool",
            GateScope::Writes => "use a tool that is not read-only",
        };
        self.is_shut(policy).then(|| {
            format!(
                "seqthink: for each user prompt, record at least {steps} of reasoning with the \
                 {tool} tool before you {held} or give your answer. Such tools are blocked until then."
            )
        })
    }

    /// Counts a step that was saved. The same words again, however spaced, are the same step.
    pub fn record(&mut self, policy: &Policy, step: &str) {
        let digest = Digest::of(text::line(step, usize::MAX).to_lowercase().as_bytes());
        if self.missing(policy) > 0 && !self.steps.contains(&digest) {
            self.steps.push(digest);
        }
        self.denials = 0;
    }

    pub fn judge(&mut self, policy: &Policy, action: Action) -> Verdict {
        if !policy.holds(action) || !self.is_shut(policy) {
            return Verdict::Pass;
        }
        self.denials += 1;
        if self.denials > DENIALS {
            return Verdict::GiveUp(format!(
                "seqthink: the gate gave way after {DENIALS} denials with no step between them. This \
                 agent may lack the {} tool; run seqthink doctor.",
                policy.step_tool.name()
            ));
        }
        let how = if action == Action::CallInStep { " with no toolCall" } else { "" };
        Verdict::Deny(format!(
            "seqthink: think first. {}{how}, then try again.",
            self.demand(policy)
        ))
    }

    /// Why the agent may not stop yet, if so.
    pub fn refuse_stop(&mut self, policy: &Policy) -> Option<String> {
        (self.is_shut(policy) && self.refused_stops < REFUSED_STOPS).then(|| {
            self.refused_stops += 1;
            format!("seqthink: you stopped early. {}, then finish.", self.demand(policy))
        })
    }

    fn is_shut(&self, policy: &Policy) -> bool {
        self.missing(policy) > 0 && self.denials <= DENIALS
    }

    fn missing(&self, policy: &Policy) -> u32 {
        policy.thoughts.saturating_sub(self.steps.len() as u32)
    }

    fn demand(&self, policy: &Policy) -> String {
        format!(
            "Distinct steps so far: {} of {}. Record {} more with {}",
            self.steps.len(),
            policy.thoughts,
            self.missing(policy),
            policy.step_tool.name()
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::dialect::{Dialect, Tool};

    #[derive(Debug, Clone)]
    enum Move {
        Step(u8),
        Act,
        Stop,
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn it_holds_exactly_as_long_as_promised(
            thoughts in 0..5u32,
            moves in prop::collection::vec(
                prop_oneof![1 => (0..4u8).prop_map(Move::Step), 9 => Just(Move::Act), 2 => Just(Move::Stop)],
                0..80,
            ),
        ) {
            let policy = Policy { thoughts, scope: GateScope::All, step_tool: Tool::Step(Dialect::Reference) };
            let mut gate = Gate::default();
            let (mut distinct, mut tries, mut refused) = (std::collections::BTreeSet::new(), 0, 0);
            for next in moves {
                let is_short = distinct.len() < thoughts as usize;
                prop_assert_eq!(gate.judge(&policy, Action::Exempt), Verdict::Pass);
                match next {
                    Move::Step(step) => {
                        gate.record(&policy, &format!("step {step}"));
                        distinct.insert(step);
                        tries = 0;
                    }
                    Move::Act => {
                        tries += 1;
                        let verdict = gate.judge(&policy, Action::Other);
                        prop_assert_eq!(matches!(verdict, Verdict::Deny(_)), is_short && tries <= 10);
                        prop_assert_eq!(matches!(verdict, Verdict::GiveUp(_)), is_short && tries == 11);
                    }
                    Move::Stop => {
                        let is_due = is_short && tries <= 10 && refused < 3;
                        prop_assert_eq!(gate.refuse_stop(&policy).is_some(), is_due);
                        refused += u32::from(is_due);
                    }
                }
            }
        }
    }
}
