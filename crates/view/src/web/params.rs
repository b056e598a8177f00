//! The parameters of an address or a form.

use std::fmt;
use std::str::FromStr;

use askama::filters::urlencode_strict;

/// Those that say how far a list was paged.
const CURSORS: [&str; 4] = ["before", "decided", "ruledOut", "skip"];

#[derive(Clone, Default, serde::Deserialize)]
#[serde(transparent)]
pub struct Params(Vec<(String, String)>);

/// Says which parameter makes no sense, and what would.
#[derive(Debug)]
pub struct BadParam(String);

impl fmt::Display for BadParam {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadParam {}

impl Params {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Empty where it is absent.
    pub fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or_default()
    }

    /// A form sends its blank fields too, so blank means absent.
    pub fn filled(&self, name: &str) -> Option<&str> {
        Some(self.text(name).trim()).filter(|value| !value.is_empty())
    }

    /// `parse` fails with advice.
    pub fn read<T>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, &'static str>,
    ) -> Result<Option<T>, BadParam> {
        let Some(value) = self.filled(name) else { return Ok(None) };
        let refusal = |advice| BadParam(format!("“{name}” cannot be “{value}”: {advice}."));
        parse(value).map(Some).map_err(refusal)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Result<Option<T>, BadParam> {
        self.read(name, |value| value.parse().map_err(|_| "use a whole number, such as 12"))
    }

    pub fn with(&self, name: &str, value: impl ToString) -> Self {
        let mut params = self.without(name);
        params.0.push((name.into(), value.to_string()));
        params
    }

    pub fn without(&self, name: &str) -> Self {
        Self(self.0.iter().filter(|(key, _)| key != name).cloned().collect())
    }

    pub fn first_page(&self) -> Self {
        CURSORS.iter().fold(self.clone(), |params, name| params.without(name))
    }
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (name, value)) in self.0.iter().enumerate() {
            let (Ok(name), Ok(value)) = (urlencode_strict(name), urlencode_strict(value));
            write!(f, "{}{}={}", if index == 0 { "" } else { "&" }, name.0, value.0)?;
        }
        Ok(())
    }
}
