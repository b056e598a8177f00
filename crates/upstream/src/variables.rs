//! Fills in the `${...}` placeholders that hosts allow in a file of servers.

use std::path::{MAIN_SEPARATOR_STR, Path};

use seqthink_app::system;

pub struct Variables<'a> {
    pub workspace: &'a Path,
}

impl Variables<'_> {
    /// Takes `${NAME}`, `${env:NAME}`, `${NAME:-default}`, and the folders that editors name.
    pub fn expand(&self, mut rest: &str) -> Result<String, String> {
        let mut expanded = String::new();
        while let Some((before, after)) = rest.split_once("${")
            && let Some((placeholder, after)) = after.split_once('}')
        {
            let (name, default) = match placeholder.split_once(":-") {
                Some((name, default)) => (name, Some(default)),
                None => (placeholder, None),
            };
            let value = self.value(name).filter(|value| !value.is_empty() || default.is_none());
            let value = value.as_deref().or(default);
            let unset = || format!("needs ${{{name}}}, which is not set for seqthink");
            expanded.extend([before, value.ok_or_else(unset)?]);
            rest = after;
        }
        Ok(expanded + rest)
    }

    fn value(&self, name: &str) -> Option<String> {
        let text = |path: &Path| path.to_str().map(str::to_owned);
        match name {
            "workspaceFolder" | "workspaceRoot" => text(self.workspace),
            "workspaceFolderBasename" => text(self.workspace.file_name()?.as_ref()),
            "userHome" => text(&system::home_folder().ok()?),
            "pathSeparator" | "/" => Some(MAIN_SEPARATOR_STR.to_owned()),
            name => std::env::var(name.strip_prefix("env:").unwrap_or(name)).ok(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn only_placeholders_change_and_values_are_not_read_again(
            before in "[a-z{}é ]{0,6}", after in "[a-z$é{ ]{0,6}", folder in "[a-z${}]{1,8}",
        ) {
            let variables = Variables { workspace: Path::new(&folder) };
            let written = format!("{before}${{workspaceFolder}}${{SEQTHINK_NEVER_SET:-x}}{after}");
            prop_assert_eq!(variables.expand(&written), Ok(format!("{before}{folder}x{after}")));
        }
    }
}
