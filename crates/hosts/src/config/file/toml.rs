//! TOML, as Codex keeps its servers.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, TableLike};

use super::{SyntaxError, Table};
use seqthink_app::settings::set_keeping_comments;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub fn values(text: &str) -> Result<Table, SyntaxError> {
    toml_edit::de::from_str(text).map_err(|error| {
        SyntaxError(error.span().map_or(0, |span| span.start), error.message().to_owned())
    })
}

pub fn patch(text: &str, old: &Table, new: &Table) -> Result<String> {
    let mut document: DocumentMut = text.parse()?;
    let mut loose = document.trailing().as_str().unwrap_or_default().to_owned();
    patch_table(document.as_table_mut(), old, new, &mut loose)?;
    document.set_trailing(loose);

    // The parser drops the byte order mark and carriage returns.
    let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let patched = format!("{mark}{document}");
    let is_crlf = text.split_once('\n').is_some_and(|(line, _)| line.ends_with('\r'));
    Ok(if is_crlf { patched.replace("\r\n", "\n").replace('\n', "\r\n") } else { patched })
}

/// `loose` gathers the comments above removed tables, which move to the end of the file.
fn patch_table(
    table: &mut dyn TableLike,
    old: &Table,
    new: &Table,
    loose: &mut String,
) -> Result<()> {
    for key in old.keys().filter(|key| !new.contains_key(*key)) {
        let comments = table.remove(key).map(|item| comments_above(&item)).unwrap_or_default();
        loose.insert_str(0, &comments);
    }
    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        let item = table.entry(key).or_insert(Item::None);
        if let (Value::Object(inner), true) = (value, item.is_none()) {
            let mut fresh = toml_edit::Table::new();
            fresh.set_implicit(true);
            patch_table(&mut fresh, &Table::new(), inner, &mut String::new())?;
            table.insert(key, Item::Table(fresh));
        } else if let (Some(inner), Some(Value::Object(old)), Value::Object(new)) =
            (item.as_table_like_mut(), old.get(key), value)
        {
            patch_table(inner, old, new, loose)?;
        } else {
            set_keeping_comments(item, value.serialize(toml_edit::ser::ValueSerializer::new())?);
        }
    }
    Ok(())
}

/// The parser gives a table every comment since the table before, whatever they are about.
fn comments_above(item: &Item) -> String {
    let Some(table) = item.as_table() else { return String::new() };
    let own = table.decor().prefix().and_then(|prefix| prefix.as_str());
    let own = own.filter(|prefix| prefix.contains('#')).unwrap_or_default().to_owned();
    table.iter().fold(own, |all, (_, inner)| all + &comments_above(inner))
}
