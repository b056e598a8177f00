//! An artifact as the Markdown that is uploaded, and back.
//!
//! It opens just as the npm package's do. Each step follows under a heading, with a list of its
//! fields, a blank line and its text. What a tool returned is left out.

use std::collections::HashMap;

use seqthink_core::context::Env;
use seqthink_core::model::{
    Body, Entry, FileRef, Finding, FindingId, FindingKind, Outcome, Pointer, Position, Retraction,
    Step, StepNumber, Timestamp,
};
use seqthink_core::text;

use seqthink_app::system::SystemEnv;

const CONCLUSION: &str = "## Conclusion\n";
const CHAIN: &str = "\n\n## Chain ID\n";
const STEPS: &str = "\n\n## Steps, recorded by seqthink";
const SECTION: &str = "\n\n### ";
const EARLIER: &str = "Earlier conclusion";
/// A line of text that opens with one of these, after any backslashes, gets one more backslash.
const RESERVED: [&str; 2] = ["### ", "## Steps"];
const KINDS: [FindingKind; 2] = [FindingKind::Decision, FindingKind::DeadEnd];

#[derive(Default)]
pub struct Writer {
    /// Each section's heading and fields, and its text.
    sections: Vec<(String, String)>,
    /// Where the entry at a position went.
    indexes: HashMap<Position, usize>,
    pub bytes: usize,
}

impl Writer {
    /// Takes the entries before the conclusion, in order.
    pub fn add(&mut self, entry: &Entry) {
        let (mut head, mut fields, said) = match &entry.body {
            Body::Step(step) => (format!("Step {}", step.number), self.fields(step), &step.text),
            Body::Conclusion(it) => (EARLIER.into(), vec![("Title", it.title.clone())], &it.text),
            Body::Outcome(outcome) => return self.add_verdict(outcome),
            Body::Retraction(it) => return self.change_status(it),
            Body::Upload(_) => return,
        };
        fields.insert(0, ("By", format!("{} at {}", entry.author, entry.at)));
        for (label, value) in fields {
            head += &format!("\n- {label}: {}", value.replace(['\r', '\n'], " "));
        }
        let said = rewrite_reserved(said, |line| format!("\\{line}"));
        self.bytes += head.len() + said.len();
        self.indexes.insert(entry.position, self.sections.len());
        self.sections.push((head, said));
    }

    fn fields(&self, step: &Step) -> Vec<(&'static str, String)> {
        // Numbers may repeat, so a pointer also counts sections.
        let pointer = |to: Pointer| match to.position.and_then(|it| self.indexes.get(&it)) {
            Some(index) => format!("step {}, in section {}", to.number, index + 1),
            None => format!("step {}", to.number),
        };
        let revised = step.is_revision.then(|| "an earlier step".to_owned());
        let tool = step.tool_call.as_ref().map(|call| {
            let note = if call.dispatched { "" } else { " (not executed)" };
            format!("{} {}{note}", call.tool, text::json(&call.parameters))
        });
        let fields = [
            ("Branch", step.branch.clone()),
            ("Branches from", step.branch_from.map(pointer)),
            ("Revises", step.revises.map(pointer).or(revised)),
            ("Keeps", step.keeps.map(|kind| kind.to_string())),
            ("Next", step.next_step.clone()),
            ("Tool call", tool),
        ];
        let files = step.files.iter().map(|file| ("File", file.path.clone()));
        let findings = step.findings.iter().map(|it| (it.kind.heading(false), it.label.clone()));
        let fields = fields.into_iter().filter_map(|(label, it)| Some((label, it?)));
        fields.chain(findings).chain(files).collect()
    }

    /// A withdrawn finding is read back as text, and so never as one that stands.
    fn change_status(&mut self, Retraction { step, finding, undo, .. }: &Retraction) {
        let line = |is_withdrawn| format!("\n- {}: ", finding.kind.heading(is_withdrawn));
        if let Some((head, _)) = self.indexes.get(step).map(|&index| &mut self.sections[index]) {
            let is_it = |value: &str| text::line(value, 300) == finding.label;
            let found = head.match_indices(&line(*undo)).find_map(|(at, lead)| {
                head[at + lead.len()..]
                    .lines()
                    .next()
                    .is_some_and(is_it)
                    .then_some(at..at + lead.len())
            });
            found.into_iter().for_each(|range| head.replace_range(range, &line(!undo)));
        }
    }

    fn add_verdict(&mut self, outcome: &Outcome) {
        let verdict = if outcome.success { "succeeded" } else { "failed" };
        let mocked = if outcome.mocked { ", mocked" } else { "" };
        if let Some(&index) = self.indexes.get(&outcome.step) {
            self.sections[index].0 += &format!("\n- Tool result: {verdict}{mocked}; not uploaded");
        }
    }

    pub fn finish(self, conclusion: &str, chain: &str) -> String {
        let mut document = [CONCLUSION, conclusion, CHAIN, chain, STEPS].concat();
        for (head, said) in &self.sections {
            document.extend([SECTION, head, "\n\n", said]);
        }
        document
    }
}

fn rewrite_reserved(text: &str, rewrite: impl Fn(&str) -> String) -> String {
    let is_reserved =
        |line: &str| RESERVED.iter().any(|it| line.trim_start_matches('\\').starts_with(it));
    let line = |line: &str| if is_reserved(line) { rewrite(line) } else { line.to_owned() };
    text.split_inclusive('\n').map(line).collect()
}

#[derive(Debug, PartialEq)]
pub struct UploadDocument<'a> {
    pub conclusion: &'a str,
    pub chain: Option<&'a str>,
    pub sections: Vec<UploadPart>,
}

#[derive(Debug, PartialEq)]
pub struct UploadPart {
    pub by: Option<(String, Timestamp)>,
    pub part: Part,
}

#[derive(Debug, PartialEq)]
pub enum Part {
    Step(Box<Step>),
    Conclusion { title: String, text: String },
}

impl<'a> UploadDocument<'a> {
    /// Anything that is not in our own form is one conclusion, whatever headings it has.
    pub fn read(content: &'a str) -> Self {
        Self::ours(content).unwrap_or_else(|| Self::plain(content))
    }

    pub fn plain(content: &'a str) -> Self {
        let body = content.strip_prefix(CONCLUSION).unwrap_or(content);
        let named = body.rsplit_once(CHAIN).filter(|(_, chain)| !chain.trim_end().contains('\n'));
        let (conclusion, chain) = named.map_or((body, None), |(text, id)| (text, Some(id.trim())));
        Self { conclusion, chain, sections: Vec::new() }
    }

    fn ours(content: &'a str) -> Option<Self> {
        let (opening, steps) = content.rsplit_once(STEPS)?;
        let mut sections = steps.split(SECTION);
        sections.next().filter(|between| between.is_empty())?;
        let sections = sections.map(read_section).collect::<Option<_>>()?;
        Some(Self { sections, ..Self::plain(opening) }).filter(|it| it.chain.is_some())
    }
}

fn read_section(section: &str) -> Option<UploadPart> {
    let (head, said) = section.split_once("\n\n")?;
    let text = rewrite_reserved(said, |line| line.strip_prefix('\\').unwrap_or(line).to_owned());
    let mut lines = head.split('\n');
    let heading = lines.next()?;
    let fields = lines.map(|line| line.strip_prefix("- ")?.split_once(": "));
    let fields: Vec<_> = fields.collect::<Option<_>>()?;
    let field = |label: &str| Some(fields.iter().find(|(it, _)| *it == label)?.1);
    let by = field("By").and_then(|by| by.rsplit_once(" at "));
    let by = by.and_then(|(author, at)| Some((author.to_owned(), at.to_owned().try_into().ok()?)));
    if heading == EARLIER {
        return Some(UploadPart {
            by,
            part: Part::Conclusion { title: field("Title")?.into(), text },
        });
    }
    let mut step = Step::new(StepNumber(heading.strip_prefix("Step ")?.parse().ok()?), text);
    for &(label, value) in &fields {
        match label {
            "By" => {}
            "Branch" => step.branch = Some(value.into()),
            "Branches from" => step.branch_from = read_pointer(value),
            "Revises" => (step.is_revision, step.revises) = (true, read_pointer(value)),
            "Keeps" => step.keeps = KINDS.into_iter().find(|kind| kind.to_string() == value),
            _ if let Some(kind) = KINDS.into_iter().find(|it| it.heading(false) == label) => {
                let id = FindingId::from_bits(SystemEnv.random() as i64);
                step.findings.push(Finding { id, kind, label: value.into() });
            }
            "Next" => step.next_step = Some(value.into()),
            "File" => step.files.push(FileRef { path: value.into(), hash: None }),
            // A tool call was not made here, and a later release may have more fields.
            _ => step.text += &format!("\n\n{label}: {value}"),
        }
    }
    Some(UploadPart { by, part: Part::Step(Box::new(step)) })
}

/// Each section becomes one entry, so its count is its position.
fn read_pointer(text: &str) -> Option<Pointer> {
    let text = text.strip_prefix("step ")?;
    let (number, section) = text.split_once(", in section ").unwrap_or((text, ""));
    let position = section.parse().ok().map(Position);
    Some(Pointer { number: StepNumber(number.parse().ok()?), position })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Made of the very pieces that give a document its structure.
    fn awkward_text() -> impl Strategy<Value = String> {
        let pieces = [CONCLUSION, CHAIN, STEPS, SECTION, "Step 2", "\n", "\\", "- By: x", "é\r"];
        prop::collection::vec(prop::sample::select(pieces.to_vec()), 1..7)
            .prop_map(|it| it.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn any_text_comes_back_as_it_was(
            conclusion in awkward_text(), texts in prop::collection::vec(awkward_text(), 0..4),
        ) {
            let (mut writer, mut sections) = (Writer::default(), Vec::new());
            for (position, text) in (1..).map(Position).zip(texts) {
                let step = Step::new(StepNumber(7), text);
                let (author, at) = ("me at home".to_owned(), Timestamp(1_000));
                let body = Body::Step(step.clone());
                writer.add(&Entry { position, at, author: author.clone(), body });
                sections.push(UploadPart { by: Some((author, at)), part: Part::Step(Box::new(step)) });
            }
            let written = writer.finish(&conclusion, "auth");
            let expected = UploadDocument { conclusion: &conclusion, chain: Some("auth"), sections };
            prop_assert_eq!(UploadDocument::read(&written), expected);
        }
    }
}
