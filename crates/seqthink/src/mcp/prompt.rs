//! The one prompt, which starts a plan, act, reflect, conclude run.

use rmcp::ErrorData;
use rmcp::model::{
    GetPromptRequestParams, GetPromptResult, ListPromptsResult, Prompt, PromptArgument,
    PromptMessage, Role,
};
use seqthink_core::dialect::{Dialect, Tool};

const NAME: &str = "think";

pub fn list() -> ListPromptsResult {
    let task = PromptArgument::new("task").with_description("What to work on").with_required(false);
    let description = "Work through a task in recorded steps: plan, act, reflect, conclude";
    ListPromptsResult::with_all_items(vec![Prompt::new(NAME, Some(description), Some(vec![task]))])
}

pub fn get(asked: &GetPromptRequestParams, dialect: Dialect) -> Result<GetPromptResult, ErrorData> {
    if asked.name != NAME {
        return Err(ErrorData::invalid_params(format!("The only prompt is {NAME:?}."), None));
    }
    let task = asked
        .arguments
        .as_ref()
        .and_then(|it| it.get("task")?.as_str())
        .filter(|it| !it.trim().is_empty());
    let text = format!(
        "Work through the task below, and record each step with {step}.\n\n\
         1. Recall: call sequential_search for earlier findings and dead ends.\n\
         2. Plan: state the goal and a hypothesis that you can verify.\n\
         3. Act: use your other tools to test it.\n\
         4. Reflect: record what the evidence showed, with what you decided or ruled out. Revise a \
         wrong premise, and branch to try another way. Repeat as needed.\n\
         5. Conclude: call sequential_conclude with what was established and what remains.\n\n\
         Task: {task}",
        step = Tool::Step(dialect).name(),
        task = task.unwrap_or("the one at hand in this conversation."),
    );
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]))
}
