//! What the user asks of the gate.

use std::str::FromStr;

use super::Action;
use crate::dialect::Tool;

pub const MAX_THOUGHTS: u32 = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Policy {
    /// Distinct steps for each user prompt; 0 turns the gate off.
    pub thoughts: u32,
    pub scope: GateScope,
    /// The tool that messages send the model to.
    pub step_tool: Tool,
}

impl Policy {
    pub fn is_on(&self) -> bool {
        self.thoughts > 0
    }

    /// Whether an action must wait for the steps.
    pub fn holds(&self, action: Action) -> bool {
        match action {
            Action::Exempt => false,
            Action::Read => self.is_on() && self.scope == GateScope::All,
            Action::CallInStep | Action::Other => self.is_on(),
        }
    }
}

/// Which tools wait.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum GateScope {
    #[default]
    All,
    /// All but those known to be read-only.
    Writes,
}

impl GateScope {
    pub const fn name(self) -> &'static str {
        match self {
            Self::All => "all",
            Self::Writes => "writes",
        }
    }
}

impl FromStr for GateScope {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let known = [Self::All, Self::Writes].into_iter().find(|scope| scope.name() == text);
        known.ok_or("the gate's scope is all or writes")
    }
}
