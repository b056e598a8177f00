//! The outcome of one of `doctor`'s checks.

pub enum Check {
    Passed(String),
    /// Worth knowing, but it may be what the user wants.
    Note(String),
    Fault {
        what: String,
        fix: String,
    },
}

impl Check {
    pub fn fault(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Fault { what: what.into(), fix: fix.into() }
    }
}
