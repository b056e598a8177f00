//! Chains and the project's brief as MCP resources.

use percent_encoding::percent_decode_str;
use rmcp::ErrorData;
use rmcp::model::{
    ListResourceTemplatesResult, ListResourcesResult, ReadResourceResult, Resource,
    ResourceContents, ResourceTemplate,
};
use seqthink_core::answer::Answer;
use seqthink_core::call::{Call, ResumeCall, View};
use seqthink_core::model::Chain;
use seqthink_core::{Error, text};

use seqthink_app::Backend;
use seqthink_app::operations::{Cursor, ListChains};

const BRIEF: &str = "seqthink://brief";
const CHAIN: &str = "seqthink://chain/";
const CURSOR: &str = "?from_step=";
const MARKDOWN: &str = "text/markdown";

pub fn templates() -> ListResourceTemplatesResult {
    let chain = ResourceTemplate::new(format!("{CHAIN}{{id}}"), "chain")
        .with_description("A chain by id or name, or an artifact by id")
        .with_mime_type(MARKDOWN);
    ListResourceTemplatesResult::with_all_items(vec![chain])
}

pub async fn list(
    backend: Backend,
    cursor: Option<String>,
) -> Result<ListResourcesResult, ErrorData> {
    let bad_cursor = || ErrorData::invalid_params("That cursor is not from this server.", None);
    let cursor = cursor.map(|it| Cursor::try_from(it).map_err(|_| bad_cursor())).transpose()?;
    let page = backend.submit(ListChains { cursor, ..ListChains::default() });
    let page = page.await.map_err(protocol_error)?;
    let brief = Resource::new(BRIEF, "brief")
        .with_description("This project's open chains, conclusions, decisions and dead ends")
        .with_mime_type(MARKDOWN);
    let resources =
        cursor.is_none().then_some(brief).into_iter().chain(page.chains.iter().map(resource));
    let mut result = ListResourcesResult::with_all_items(resources.collect());
    result.next_cursor = page.next.map(String::from);
    Ok(result)
}

fn resource(chain: &Chain) -> Resource {
    Resource::new(format!("{CHAIN}{}", chain.id), chain.handle())
        .with_title(&chain.head.title)
        .with_description(format!(
            "{}, {}",
            text::count(chain.head.steps, "step"),
            chain.head.status
        ))
        .with_mime_type(MARKDOWN)
}

pub async fn read(mut backend: Backend, uri: &str) -> Result<ReadResourceResult, ErrorData> {
    let unknown =
        || ErrorData::resource_not_found(format!("A resource is {BRIEF} or {CHAIN}ID."), None);
    let (page, cursor) = uri.split_once(CURSOR).unwrap_or((uri, "1"));
    let id = match page.strip_prefix(CHAIN) {
        Some(id) => Some(text::line(&percent_decode_str(id).decode_utf8_lossy(), 512)),
        None if page == BRIEF => None,
        None => return Err(unknown()),
    };
    let cursor = Some(cursor.parse().map_err(|_| unknown())?);
    // With no caller, reading a resource never changes which chain the next step goes to.
    backend.caller = None;
    let call = Call::Resume(ResumeCall { id, view: View::Full, cursor });
    let answer = backend.call(call).await.map_err(protocol_error)?;
    let Answer::Resumed(resumed) = answer else { return Err(unknown()) };
    let more = resumed.next_cursor.map(|next| format!("\n\nContinues at {page}{CURSOR}{next}"));
    let text = resumed.content + &more.unwrap_or_default();
    Ok(ReadResourceResult::new(vec![ResourceContents::text(text, uri).with_mime_type(MARKDOWN)]))
}

fn protocol_error(error: Error) -> ErrorData {
    match error {
        Error::NotFound(_) => ErrorData::resource_not_found(error.to_string(), None),
        Error::Invalid(_) => ErrorData::invalid_params(error.to_string(), None),
        Error::Store(_) => ErrorData::internal_error(error.to_string(), None),
    }
}
