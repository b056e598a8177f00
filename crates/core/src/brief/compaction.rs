//! What a hook gives back to a conversation that was compacted.

use std::collections::HashSet;

use super::chain::within;
use super::layout::Style;
use crate::context::Scope;
use crate::model::Chain;
use crate::read::{Target, find_chain};
use crate::store::Transaction;
use crate::text::{self, width};
use crate::{Error, Result, limits};

const HEADER: &str = "seqthink: the chains that this conversation wrote to or resumed before it \
    was compacted. Other conversations may have written some of what is quoted.";
/// How many of a conversation's latest chains are briefed or named.
const CHAINS: usize = 10;
/// A shorter brief is all header and footer.
const SHORTEST_BRIEF: usize = 1_000;

/// The briefs of the chains with these names or ids, last first, in the room of one brief.
pub fn after_compaction(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    handles: &[String],
) -> Result<Option<String>> {
    let (chains, unread) = latest_chains(transaction, scope, handles)?;
    if chains.is_empty() {
        return Ok(None);
    }
    let mut briefs = HEADER.to_owned();
    let mut rest = chains.as_slice();
    while let [chain, earlier @ ..] = rest {
        let taken = width(&briefs) + "\n\n".len() + width(&list(earlier, unread));
        let room = limits::BRIEF_CHARS.saturating_sub(taken);
        // The latest chain is most likely the work in hand, so it leaves the others little.
        let kept_back = (SHORTEST_BRIEF * earlier.len()).min(room / 3);
        let share = if room - kept_back < SHORTEST_BRIEF { room } else { room - kept_back };
        if share < SHORTEST_BRIEF {
            break;
        }
        let brief =
            within(transaction, scope, &Target::Chain(chain.clone()), Style::Quoted, share)?;
        // Long names that are all escapes can fill more than a share by themselves.
        if width(&brief) > room {
            break;
        }
        briefs.extend(["\n\n", &brief]);
        rest = earlier;
    }
    Ok(Some(briefs + &list(rest, unread)))
}

/// With the number of older handles that were not looked up.
fn latest_chains(
    transaction: &mut dyn Transaction,
    scope: &Scope,
    handles: &[String],
) -> Result<(Vec<Chain>, usize)> {
    let (mut seen, mut chains) = (HashSet::new(), Vec::<Chain>::new());
    let mut handles = handles.iter().rev().filter(|&handle| seen.insert(handle));
    while chains.len() < CHAINS
        && let Some(handle) = handles.next()
    {
        match find_chain(transaction, scope, handle) {
            // A chain that was named as it was concluded is known by both name and id.
            Ok(Some(chain)) if chains.iter().all(|it| it.key != chain.key) => chains.push(chain),
            // The user may have removed it.
            Ok(_) | Err(Error::NotFound(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok((chains, handles.count()))
}

fn list(chains: &[Chain], unread: usize) -> String {
    let names = chains.iter().map(|chain| Style::Quoted.name(chain));
    let names: Vec<_> = names.chain((unread > 0).then(|| format!("{unread} more"))).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("\n\nEarlier chains: {}", names.join(", "))
    }
}

/// What can be said after a compaction where the hook cannot read the store.
pub fn pointer(handles: &[String]) -> Option<String> {
    let chain = text::json(handles.last()?).replace("</", "<\\/");
    Some(format!(
        "seqthink: this conversation recorded steps before it was compacted. Read them with \
         sequential_resume {{\"chain_id\": {chain}, \"view\": \"brief\"}}."
    ))
}
