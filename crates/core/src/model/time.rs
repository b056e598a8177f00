//! Instants, as handed in by whoever owns a clock.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Milliseconds since 1970 in UTC, written as RFC 3339. The default stands for "no clock".
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(into = "String", try_from = "String")]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// `2027-01-02`, or nothing where there was no clock.
    pub fn date(self) -> Option<String> {
        let mut text = (self != Self::default()).then(|| self.to_string())?;
        text.truncate(text.find('T')?);
        Some(text)
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", jiff::Timestamp::from_millisecond(self.0).unwrap_or_default())
    }
}

impl From<Timestamp> for String {
    fn from(at: Timestamp) -> Self {
        at.to_string()
    }
}

impl TryFrom<String> for Timestamp {
    type Error = jiff::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(text.parse::<jiff::Timestamp>()?.as_millisecond()))
    }
}
