//! Users' Markdown, made harmless: markup stays text, nothing loads, and links go only to the web.

use std::borrow::Cow;

use pulldown_cmark::{
    Alignment, CodeBlockKind, Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd,
};
use seqthink_core::read::{self, Target};

use seqthink_app::{Backend, terminal};

const EXTENSIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
/// An escape can change how the text after it is read, so the text is read again.
const ESCAPING_ROUNDS: usize = 4;

/// Writes a whole chain or artifact as a Markdown file.
pub fn write(
    out: &mut dyn std::io::Write,
    backend: &Backend,
    target: &Target,
    progress: &dyn Fn(),
) -> anyhow::Result<()> {
    write!(out, "{}", defuse(&read::preamble(target)))?;
    for note in backend.entries(target) {
        progress();
        if let Some((heading, body)) = read::section(target, &note?) {
            write!(out, "{}", defuse(&format!("\n\n{heading}\n{body}")))?;
        }
    }
    Ok(writeln!(out)?)
}

fn is_web_link(kind: LinkType, address: &str) -> bool {
    let scheme = address.split_once(':').map(|(scheme, _)| scheme.to_ascii_lowercase());
    kind == LinkType::Email || matches!(scheme.as_deref(), Some("http" | "https" | "mailto"))
}

pub fn to_html(text: &str) -> String {
    let text = terminal::safe(text);
    let mut link_ends = Vec::new();
    let events = Parser::new_ext(&text, EXTENSIONS).map(|event| match event {
        Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::CodeBlock),
        // The language would become a class name.
        Event::Start(Tag::CodeBlock(_)) => Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)),
        Event::Start(Tag::Link { link_type, ref dest_url, .. })
            if is_web_link(link_type, dest_url) =>
        {
            link_ends.push(Event::End(TagEnd::Link));
            event
        }
        Event::Start(Tag::Link { link_type: LinkType::Autolink, .. }) => {
            link_ends.push(Event::Text(">".into()));
            Event::Text("<".into())
        }
        Event::Start(Tag::Link { dest_url, .. }) => {
            link_ends.push(Event::Text(format!("]({dest_url})").into()));
            Event::Text("[".into())
        }
        Event::Start(Tag::Image { dest_url, .. }) => {
            link_ends.push(Event::Text(format!("]({dest_url})").into()));
            Event::Text("![".into())
        }
        Event::End(TagEnd::Link | TagEnd::Image) => {
            link_ends.pop().unwrap_or(Event::Text("".into()))
        }
        // Below the page's own headings.
        Event::Start(Tag::Heading { id, classes, attrs, .. }) => {
            Event::Start(Tag::Heading { level: HeadingLevel::H3, id, classes, attrs })
        }
        Event::End(TagEnd::Heading(_)) => Event::End(TagEnd::Heading(HeadingLevel::H3)),
        // Alignment would be an inline style, which the content security policy refuses.
        Event::Start(Tag::Table(columns)) => {
            Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))
        }
        // Agents end a line where they mean one to end.
        Event::SoftBreak => Event::HardBreak,
        event => event,
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}

/// The same Markdown for a document that others will render: with HTML, images and links that leave
/// the web escaped, and with no open code fence to swallow what follows. Code is left as it is.
pub fn defuse(text: &str) -> Cow<'_, str> {
    let mut text = terminal::safe(text);
    if !text.contains(['<', '[']) && !text.contains("```") && !text.contains("~~~") {
        return text;
    }
    for _ in 0..ESCAPING_ROUNDS {
        let mut offsets = active_offsets(&text);
        if offsets.is_empty() {
            return close_fence(text);
        }
        offsets.sort_unstable();
        offsets.dedup();
        let cuts =
            [0].into_iter().chain(offsets.clone()).zip(offsets.into_iter().chain([text.len()]));
        text = cuts.map(|(from, to)| &text[from..to]).collect::<Vec<_>>().join("\\").into();
    }
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("\n\n{fence}\n{text}\n{fence}").into()
}

/// Where a backslash is due.
fn active_offsets(text: &str) -> Vec<usize> {
    let parser = Parser::new_ext(text, EXTENSIONS);
    let opener = |from: usize| text[from..].find(['<', '[']).map(|at| from + at);
    // A definition would also give meaning to brackets in other steps.
    let definitions = parser.reference_definitions().iter();
    let mut offsets: Vec<_> = definitions.filter_map(|(_, it)| opener(it.span.start)).collect();
    for (event, range) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Link { link_type, dest_url, .. })
                if is_web_link(link_type, &dest_url) => {}
            Event::Start(Tag::Link { .. } | Tag::Image { .. } | Tag::HtmlBlock)
            | Event::InlineHtml(_) => offsets.extend(opener(range.start)),
            _ => {}
        }
    }
    offsets
}

fn close_fence(text: Cow<'_, str>) -> Cow<'_, str> {
    let probe = format!("{text}\n\nend");
    match Parser::new_ext(&probe, EXTENSIONS).into_offset_iter().last() {
        Some((Event::End(TagEnd::CodeBlock), block)) => {
            let opening = probe[block].trim_start();
            let fence = opening.chars().take_while(|&c| opening.starts_with(c));
            format!("{text}\n{}", fence.collect::<String>()).into()
        }
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PIECES: &[&str] = &[
        "<script>",
        "<img src=x>",
        "<!--",
        "<a href=\"`\">",
        "![a](http://h/i.png)",
        "![r]",
        "[r]",
        "[r]: javascript:x",
        "[a](javascript:x)",
        "<javascript:x>",
        "[b](https://h/)",
        "`",
        "```",
        "~~~~",
        "\n",
        "\n\n",
        "    ",
        "> ",
        "- ",
        "\\",
        "|",
        "|:-|",
        "[",
        "]",
        "!",
        "<",
        "é",
    ];

    fn hostile() -> impl Strategy<Value = String> {
        prop::collection::vec(prop::sample::select(PIECES), 0..14).prop_map(|it| it.concat())
    }

    fn is_harmless(html: &str) -> bool {
        let active = ["<script", "<img", "<!--", "href=\"javascript", "href=\"`"];
        let tags = html.split('<').skip(1).map(|rest| rest.split('>').next().unwrap_or(rest));
        tags.map(|tag| format!("<{tag}")).all(|tag| !active.iter().any(|it| tag.contains(it)))
    }

    #[test]
    fn ordinary_markdown_is_exported_unchanged() {
        let text = "Use `Vec<u8>` if a < b, see [docs](https://h/).\n```html\n<b>![x](y)</b>\n```";
        assert_eq!(defuse(text), text);
        assert_eq!(defuse("A Vec<u8> ![x](http://h/i)"), "A Vec\\<u8> !\\[x](http://h/i)");
        assert_eq!(defuse("````rust\nlet"), "````rust\nlet\n````");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn html_holds_nothing_active(text in hostile()) {
            let html = to_html(&text);
            prop_assert!(is_harmless(&html) && !html.contains(" style="), "{html}");
        }

        #[test]
        fn a_plain_renderer_finds_nothing_active_and_keeps_what_follows(one in hostile(), two in hostile()) {
            let document = format!("{}\n\n# Next\n\n{}", defuse(&one), defuse(&two));
            let mut html = String::new();
            pulldown_cmark::html::push_html(&mut html, Parser::new_ext(&document, EXTENSIONS));
            prop_assert!(is_harmless(&html) && html.contains("<h1>Next</h1>"), "{html}");
        }
    }
}
