//! Reads long lists a page at a time. Memory stays flat, and no transaction is open between pages,
//! so a reader that stalls holds up no one.

use seqthink_core::model::{Chain, ChainId, Position, Step};
use seqthink_core::read::{Note, Target};
use seqthink_core::{Error, Result};

use super::Backend;
use super::operations::{ListChains, Page, ReadEntries, ReadSteps};

impl Backend {
    /// Every chain from the request's cursor on.
    pub fn chains(&self, first: ListChains) -> impl Iterator<Item = Result<Chain>> {
        let mut next = Some(first);
        flatten_pages(std::iter::from_fn(move || {
            let request = next.take()?;
            Some(self.run(request.clone()).map(|page| {
                next = page.next.map(|cursor| ListChains { cursor: Some(cursor), ..request });
                page.chains
            }))
        }))
    }

    /// Every entry of a chain or an artifact.
    pub fn entries(&self, target: &Target) -> impl Iterator<Item = Result<Note>> + use<'_> {
        let pages = self.pages(ReadEntries::new(target, Position::FIRST..=target.end()));
        flatten_pages(pages.map(|page| Ok(page?.notes)))
    }

    /// Every page of the request's range.
    pub fn pages(&self, first: ReadEntries) -> impl Iterator<Item = Result<Page>> {
        let mut next = Some(first);
        std::iter::from_fn(move || {
            let request = next.take().filter(|it| !it.range.is_empty())?;
            Some(self.run(request.clone()).map_err(removed).inspect(|it| next = request.after(it)))
        })
    }

    /// The step at each position, or `None` where another kind of entry is.
    pub fn steps_at(
        &self,
        chain: ChainId,
        mut positions: Vec<Position>,
    ) -> impl Iterator<Item = Result<Option<Step>>> + use<'_> {
        flatten_pages(std::iter::from_fn(move || {
            let asked = Some(std::mem::take(&mut positions)).filter(|it| !it.is_empty())?;
            let page = self.run(ReadSteps { chain, positions: asked.clone() }).map_err(removed);
            Some(page.inspect(|steps| positions = asked[steps.len()..].to_vec()))
        }))
    }
}

/// A chain that was found a moment ago is not unknown.
fn removed(error: Error) -> Error {
    match error {
        Error::NotFound(id) => Error::Invalid(format!("chain {id} was removed meanwhile")),
        other => other,
    }
}

/// The items of each page in turn, and a page that failed as one error.
pub fn flatten_pages<T>(
    pages: impl Iterator<Item = Result<Vec<T>>>,
) -> impl Iterator<Item = Result<T>> {
    pages.flat_map(|page| {
        let (items, error) = page.map_or_else(|error| (Vec::new(), Some(error)), |it| (it, None));
        items.into_iter().map(Ok).chain(error.map(Err))
    })
}
