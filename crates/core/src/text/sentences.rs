//! Splits prose into sentences and list items.

/// The non-blank sentences of a text, trimmed, in order. A line break ends a sentence too.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    let pieces = std::iter::from_fn(move || {
        let (sentence, after) = (!rest.is_empty()).then(|| rest.split_at(first_end(rest)))?;
        rest = after;
        Some(sentence.trim())
    });
    pieces.filter(|sentence| !sentence.is_empty())
}

fn first_end(text: &str) -> usize {
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let is_end = match c {
            '\n' | '。' | '！' | '？' => true,
            '.' | '!' | '?' => text[end..].starts_with(' ') && !is_abbreviated(&text[..at]),
            _ => false,
        };
        if is_end {
            return end;
        }
    }
    text.len()
}

/// Whether a full stop after this belongs to a list number or an abbreviation.
fn is_abbreviated(before: &str) -> bool {
    let is_list_number = before.len() < 12 && before.trim().bytes().all(|b| b.is_ascii_digit());
    is_list_number || ["e.g", "i.e", " vs"].iter().any(|short| before.ends_with(short))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_paths_and_abbreviations_end_no_sentence() {
        let text = "It is v1.2, e.g. in a.rs. Why?\n\n 1. Try it. 遅い。速い";
        let found: Vec<_> = sentences(text).collect();
        assert_eq!(found, ["It is v1.2, e.g. in a.rs.", "Why?", "1. Try it.", "遅い。", "速い"]);
    }
}
