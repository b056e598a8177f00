//! Splits prose into sentences, list items and blocks of code.

pub const FENCE: &str = "```";
/// Inline code is closed within this many bytes, or the backtick was a stray one.
const LONGEST_INLINE_CODE: usize = 300;

/// The non-blank sentences of a text, trimmed, in order. A line break ends a sentence too, except
/// in a fenced block, which is one sentence.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim_start();
    std::iter::from_fn(move || {
        let (sentence, after) = (!rest.is_empty()).then(|| rest.split_at(first_end(rest)))?;
        rest = after.trim_start();
        Some(sentence.trim_end())
    })
}

/// What follows the bullet, number or heading mark that a sentence starts with.
pub fn list_item(sentence: &str) -> Option<&str> {
    let (marker, item) = sentence.split_once(' ')?;
    let unnumbered = marker.trim_start_matches(|c: char| c.is_ascii_digit());
    matches!(unnumbered, "." | ")" | "-" | "*" | "•" | "#" | "##" | "###").then_some(item)
}

fn first_end(text: &str) -> usize {
    if let Some(code) = text.strip_prefix(FENCE)
        && let Some(length) = code.find(FENCE)
    {
        return length + 2 * FENCE.len();
    }
    let mut code_end = 0;
    for (at, c) in text.char_indices() {
        if at < code_end || !matches!(c, '`' | '\n' | '.' | '!' | '?') && c.is_ascii() {
            continue;
        }
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let closed = || after.trim_start_matches(['"', '\'', ')', '*', '”', '»', '」', '）']);
        match c {
            '`' => code_end = inline_code_length(after).map_or(0, |length| at + length + 2),
            '\n' => return at,
            '。' | '！' | '？' | '।' | '؟' => return text.len() - closed().len(),
            '.' | '!' | '?' if closed().starts_with(' ') && is_stop(before, closed()) => {
                return text.len() - closed().len();
            }
            _ => {}
        }
    }
    text.len()
}

fn inline_code_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().take(LONGEST_INLINE_CODE).take_while(|&byte| byte != b'\n');
    bytes.position(|byte| byte == b'`')
}

/// Whether the mark between these ends a sentence, and not a list number, an abbreviation, an
/// ellipsis or SQL's `id = ?`.
fn is_stop(before: &str, after: &str) -> bool {
    let mut words = before.rsplit(' ');
    let (word, earlier) = (words.next().unwrap_or_default(), words.next());
    let word = word.trim_start_matches('(');
    let is_initial = |it: &str| it.chars().count() == 1 && it.chars().all(char::is_alphabetic);
    let is_list_number = earlier.is_none() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_initials = word.split('.').all(is_initial)
        && (word.starts_with(char::is_lowercase)
            || earlier.and_then(|it| it.strip_suffix('.')).is_some_and(is_initial));
    let next = after.split_whitespace().next().unwrap_or_default();
    let runs_on = word.len() <= 3 && next.chars().all(char::is_lowercase);
    !(word.is_empty() || word.ends_with('.') || is_list_number || is_initials || runs_on)
        && word != "vs"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_real_stop_ends_a_sentence() {
        let expected = [
            "It is v1.2, e.g. Redis in a.rs.",
            "Why?",
            "1. Try it.",
            "Use SELECT ... FOR UPDATE where id = ? AND so on.",
            "It says `No. Stop` and \"gone.\"",
            "Take plan B.",
            "Locks etc. are slow, z. B. Redis.",
            "```sh\nmake. All\n```",
            "遅い。",
            "速い",
        ];
        assert_eq!(sentences(&expected.join(" ")).collect::<Vec<_>>(), expected);
        assert_eq!(sentences("a\r\n\r\n b").collect::<Vec<_>>(), ["a", "b"]);
    }
}
