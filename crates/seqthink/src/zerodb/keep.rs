//! Keeps a fetched artifact as a chain of this project, to page, search, continue and read offline.

use seqthink_core::context::Env;
use seqthink_core::limits::{NAME_CHARS, TEXT_BYTES};
use seqthink_core::model::{
    ArtifactId, Body, ChainId, Conclusion, Entry, Position, Step, StepNumber, Timestamp, Upload,
};
use seqthink_core::{Error, Result, secrets, text};
use serde_json::json;

use super::api::Plan;
use super::document::{Part, UploadDocument, UploadPart};
use seqthink_app::Backend;
use seqthink_app::operations::Import;
use seqthink_app::system::SystemEnv;

/// The author of entries that name none.
const AUTHOR: &str = "ZeroDB";

pub struct Fetched {
    pub id: String,
    pub plan: Plan,
    pub at: Timestamp,
}

impl Fetched {
    pub async fn keep(mut self, backend: &Backend) -> Result<()> {
        // Before any split, which could leave a credential too short to recognise.
        secrets::mask(&mut self.plan.content);
        secrets::mask(&mut self.plan.title);
        let content = &self.plan.content;
        match self.import(backend, UploadDocument::read(content)).await {
            // Someone has edited its steps into what no chain can hold, so it is kept as text.
            Err(Error::Invalid(_)) => self.import(backend, UploadDocument::plain(content)).await,
            kept => kept,
        }
    }

    /// Goes through the importer, which holds entries from outside to the rules and the limits.
    async fn import(&self, backend: &Backend, document: UploadDocument<'_>) -> Result<()> {
        let name = document.chain.map(|name| text::line(name, NAME_CHARS));
        let name = name.filter(|name| !name.is_empty() && name.parse::<ChainId>().is_err());
        let (chain, entries) = (ChainId(SystemEnv.random() as u64), self.entries(document));
        let header =
            json!({ "seqthink": 1, "chain": chain, "name": name, "entries": entries.len() });
        let lines = entries.iter().fold(header.to_string(), |all, it| all + "\n" + &text::json(it));
        backend.submit(Import { lines: lines.into(), unless_known: Some(self.id.clone()) }).await?;
        Ok(())
    }

    fn entries(
        &self,
        UploadDocument { conclusion, mut sections, .. }: UploadDocument,
    ) -> Vec<Entry> {
        // What is too long for one conclusion leads up to it as steps.
        let mut rest = conclusion;
        while rest.len() > TEXT_BYTES {
            let (piece, after) = rest.split_at(rest.floor_char_boundary(TEXT_BYTES));
            let step = Step::new(StepNumber(sections.len() as u32 + 1), not_blank(piece));
            sections.push(UploadPart { by: None, part: Part::Step(Box::new(step)) });
            rest = after;
        }
        let title = if self.plan.title.trim().is_empty() { rest } else { &self.plan.title };
        let (title, text) = (text::line(title, NAME_CHARS), not_blank(rest));
        sections.push(UploadPart { by: None, part: Part::Conclusion { title, text } });

        let (last, mut step_count) = (Position(sections.len() as u32), 0);
        let mut entries = Vec::new();
        for (position, UploadPart { by, part }) in (1..).map(Position).zip(sections) {
            let body = match part {
                Part::Step(step) => {
                    step_count += 1;
                    Body::Step(*step)
                }
                Part::Conclusion { title, text } => {
                    let own = self.id.parse().ok().filter(|_| position == last).map(ArtifactId);
                    Body::Conclusion(Conclusion {
                        artifact: own
                            .unwrap_or_else(|| ArtifactId::from_random(SystemEnv.random())),
                        title,
                        text,
                        save_as: self.plan.kind,
                        step_count,
                        unseen_steps: 0,
                        wants_upload: false,
                        digest: Default::default(),
                    })
                }
            };
            let (author, at) = by.unwrap_or_else(|| (AUTHOR.into(), self.at));
            entries.push(Entry { position, at, author, body });
        }
        let body = Body::Upload(Upload { conclusion: last, remote_id: self.id.clone() });
        entries.push(Entry { position: last.next(), at: self.at, author: AUTHOR.into(), body });
        entries
    }
}

fn not_blank(text: &str) -> String {
    if text.trim().is_empty() { "(empty)" } else { text }.to_owned()
}
