//! A whole chain or artifact as a Markdown file.

use seqthink_app::Backend;
use seqthink_core::model::Body;
use seqthink_core::read::{self, Target};

use super::prose;

pub fn write(
    out: &mut dyn std::io::Write,
    backend: &Backend,
    target: &Target,
    progress: &dyn Fn(),
) -> anyhow::Result<()> {
    let preamble: Vec<_> = read::preamble(target).lines().map(prose::to_markdown).collect();
    write!(out, "{}", preamble.join("\n"))?;
    for note in backend.entries(target) {
        progress();
        let note = note?;
        let Some((heading, body)) = read::section(target, &note) else { continue };
        let body = match note.entry.body {
            Body::Outcome(_) if !body.is_empty() => prose::fenced(&body),
            _ => prose::to_markdown(&body),
        };
        write!(out, "\n\n{}\n{body}", prose::to_markdown(&heading))?;
    }
    Ok(writeln!(out)?)
}
