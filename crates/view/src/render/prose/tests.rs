use proptest::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::*;

/// What agents write without fences. None of it is meant as Markdown.
const UNFENCED: &[&str] = &[
    "[ERROR]: timeout",
    "pkg/__init__.py",
    "2*n*m",
    "x**2",
    "**kwargs",
    "src/**/*.rs",
    "*test*",
    r"C:\Users\me\.config",
    r"\\host\share\",
    r"\d+\.\d*",
    "&amp;",
    "&#65;",
    "a&b",
    "~/a~/b",
    "~~",
    "$HOME/$x",
    "_private_",
    "Vec<u8>",
    "<analysis>",
    "<script>",
    "<!--",
    "<https://h/>",
    "a[i](j)",
    "![a](http://h/i.png)",
    "[a](javascript:x)",
    "[^1]",
    "[x]",
    "+",
    "+new",
    "-old",
    "@@",
    "---",
    "===",
    "___",
    "***",
    ">",
    "a|b",
    ":-:",
    "#1",
    "007.",
    "1.",
    "3)",
    "7.",
    "-",
    "接続",
    "שלום",
];
const MARKS: &[&str] = &[
    "`",
    "``",
    "```",
    "**",
    "*",
    "#",
    "##",
    "|",
    "[",
    "]",
    "(",
    ")",
    "\\",
    "!",
    "](https://h/a_)",
    "`code`",
    "**bold**",
    "[b](https://h/)",
    "\n| a | b |\n|-|-|\n|",
    "\n```rs\n",
    "\n```\n",
    "\n- ",
];
const GAPS: &[&str] = &[" ", " ", "\n", "\n", "\n\n", "\n  ", "\n    ", "\t", "\r\n"];

fn text_of(words: Vec<&'static str>, gaps: Vec<&'static str>) -> impl Strategy<Value = String> {
    let word = (prop::sample::select(words), prop::sample::select(gaps));
    prop::collection::vec(word, 0..14)
        .prop_map(|it| it.iter().flat_map(|it| [it.0, it.1]).collect())
}

fn any_text() -> impl Strategy<Value = String> {
    text_of([UNFENCED, MARKS, MARKS].concat(), [GAPS, &[""; 6]].concat())
}

/// The text of our HTML, where a link's address follows its label.
fn shown(html: &str) -> String {
    let (mut text, mut address) = (String::new(), "");
    for (tag, content) in html.split('<').skip(1).map(|it| it.split_once('>').unwrap()) {
        let known = "p h3 ul li span table tr th td pre small code strong a";
        let name = tag.trim_start_matches('/').split(' ').next().unwrap();
        assert!(known.split(' ').any(|it| it == name), "{html}");
        if name == "a" && tag != "/a" {
            address = tag.split('"').nth(1).unwrap();
            assert!(address.starts_with("http"), "{html}");
        }
        text.extend([if tag == "/a" { address } else { "" }, content]);
    }
    let entities =
        [("&#60;", "<"), ("&#62;", ">"), ("&#34;", "\""), ("&#39;", "'"), ("&#38;", "&")];
    entities.iter().fold(text, |text, (entity, c)| text.replace(entity, c))
}

/// What an independent renderer shows, with a list item's bullet as `-` and its number as `3.`.
fn rendered(markdown: &str) -> String {
    let extensions = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_MATH;
    let (mut text, mut counters, mut address) = (String::new(), Vec::new(), String::new());
    for event in Parser::new_ext(markdown, extensions) {
        match event {
            Event::Text(it) | Event::Code(it) => text += &it,
            Event::Start(Tag::CodeBlock(pulldown_cmark::CodeBlockKind::Fenced(it))) => text += &it,
            Event::Start(Tag::List(first)) => counters.push(first),
            Event::End(TagEnd::List(_)) => drop(counters.pop()),
            Event::Start(Tag::Item) => match counters.last_mut().unwrap() {
                Some(number) => text += &format!("{}.", std::mem::replace(number, *number + 1)),
                None => text.push('-'),
            },
            Event::Start(Tag::Link { dest_url, .. }) => address = dest_url.to_string(),
            Event::End(TagEnd::Link) => text += &address,
            Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => {
                panic!("{markdown:?} is active")
            }
            _ => {}
        }
    }
    text
}

fn without(text: &str, marks: &str) -> String {
    text.chars().filter(|&c| !c.is_whitespace() && !marks.contains(c)).collect()
}

/// Renderers draw all bullets alike, and all numbers.
fn in_any_list_style(text: &str) -> String {
    without(text, "").replace('*', "-").replace(')', ".")
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), cases: 5000, ..Default::default() })]

    #[test]
    fn unfenced_text_keeps_every_character(text in text_of(UNFENCED.to_vec(), GAPS.to_vec())) {
        prop_assert_eq!(without(&shown(&to_html(&text, None)), ""), without(&text, ""));
    }

    #[test]
    fn any_text_loses_only_marks(text in any_text()) {
        let marks = "`*#|-:[]()";
        prop_assert_eq!(without(&shown(&to_html(&text, None)), marks), without(&text, marks));
        prop_assert_eq!(shown(&format!("<p>{}", text_to_html(&text, None))), text.replace("\r\n", "\n"));
    }

    #[test]
    fn a_renderer_shows_what_the_viewer_does_and_keeps_what_follows(one in any_text(), two in any_text()) {
        let document = format!("{}\n\n# Next\n\n{}", to_markdown(&one), to_markdown(&two));
        let expected = shown(&format!("{}<p>Next{}", to_html(&one, None), to_html(&two, None)));
        prop_assert_eq!(in_any_list_style(&rendered(&document)), in_any_list_style(&expected), "{}", document);
    }
}

#[test]
fn what_is_plainly_markdown_is_drawn() {
    let text = "## Plan\n1. Use **`a|b`**, see [docs](https://h/).\n   - Deep\n\n\
                | id | type |\n|-|:-|\n| a | `string | null` |\n```sql\n**x**\n```";
    let html = to_html(text, None).replace(" dir=\"auto\"", "").replace(" dir=\"ltr\"", "");
    assert_eq!(
        html,
        "<h3>Plan</h3><ul><li class=\"d0\"><span>1. </span><p>Use <strong><code>a|b</code></strong>, \
         see <a href=\"https://h/\" title=\"https://h/\">docs</a>.</p></li>\
         <li class=\"d1\"><span>- </span><p>Deep</p></li></ul>\
         <table><tr><th>id</th><th>type</th></tr><tr><td>a</td><td><code>string | null</code></td></tr></table>\
         <pre><small>sql</small><code>**x**</code></pre>"
    );
}

#[test]
fn diffs_traces_and_ragged_tables_are_verbatim() {
    for text in [
        "- a = `x`\n+ a = `y`",
        "Traceback:\n  File **a**\n\n    raise",
        "| a |\n|-|\n| b | c |",
        "```rs\n`never` closed",
    ] {
        assert_eq!(to_html(text, None), format!("<p class=\"verbatim\">{text}</p>"));
        assert_eq!(to_markdown(text), fenced(text));
    }
}

#[test]
fn ordinary_markdown_is_exported_unchanged() {
    let text = "Use `Vec<u8>` if a < b, see [docs](https://h/) on **max_size**.\n\n\
                1. One\n   - Two\n2. Three\n\n```html\n<b>![x](y)</b>\n```";
    assert_eq!(to_markdown(text), text);
}
