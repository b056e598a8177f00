//! Routes MCP requests to the tools, the resources and the prompt.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, Implementation, ListPromptsResult, ListResourceTemplatesResult,
    ListResourcesResult, ListToolsResult, PaginatedRequestParams, ReadResourceRequestParams,
    ReadResourceResponse, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use seqthink_core::dialect::{INSTRUCTIONS, Tool};
use seqthink_core::text;
use serde_json::{Value, json};

use super::{RequestEnv, Session, Toolbox, VolatileWarning, prompt, resources};
use seqthink_app::Backend;

type Request = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

#[derive(serde::Serialize)]
struct WithWarning {
    #[serde(flatten)]
    reply: Value,
    warning: String,
}

pub struct Server<S> {
    session: S,
    listed: Arc<Toolbox>,
    warning: VolatileWarning,
}

impl<S: Session> Server<S> {
    pub fn new(session: S, listed: Arc<Toolbox>) -> Self {
        Self { session, listed, warning: VolatileWarning::default() }
    }

    pub fn with_warning(self, warning: VolatileWarning) -> Self {
        Self { warning, ..self }
    }

    async fn backend(&self, request: &Request) -> Result<Backend, ErrorData> {
        let env = self.session.authorize(request).await;
        env.map(|env| env.backend).map_err(|why| ErrorData::internal_error(why, None))
    }
}

impl<S: Session> ServerHandler for Server<S> {
    fn get_info(&self) -> ServerConfig {
        let capabilities =
            ServerCapabilities::builder().enable_prompts().enable_resources().enable_tools();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("seqthink", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Page, _: Request) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.listed.list()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: Request,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = Tool::named(&call.name) else {
            let names: Vec<_> = self.listed.list().into_iter().map(|tool| tool.name).collect();
            let (unknown, names) = (text::line(&call.name, 80), names.join(", "));
            return Err(ErrorData::invalid_params(
                format!("Unknown tool {unknown:?}. The tools are {names}."),
                None,
            ));
        };
        if let Some(ask) = self.session.input_needed(&request, call.input_responses.as_ref()).await
        {
            return Ok(ask.into());
        }
        let reply = match self.session.authorize(&request).await {
            Ok(RequestEnv { backend, tools }) => {
                let arguments = call.arguments.unwrap_or_default();
                tools.call(backend, tool, arguments, &request).await.map_err(|it| it.to_string())
            }
            Err(why) => Err(why),
        };
        Ok(match reply {
            // Hosts show the model only one of the two forms, so both hold everything.
            Ok(reply) => {
                let reply = match self.warning.take() {
                    Some(warning) => json!(WithWarning { reply, warning }),
                    None => reply,
                };
                let mut result =
                    CallToolResult::success(vec![ContentBlock::text(text::json(&reply))]);
                result.structured_content = Some(reply);
                result.into()
            }
            Err(why) => CallToolResult::error(vec![ContentBlock::text(why)]).into(),
        })
    }

    async fn list_resources(
        &self,
        page: Page,
        request: Request,
    ) -> Result<ListResourcesResult, ErrorData> {
        resources::list(self.backend(&request).await?, page.and_then(|page| page.cursor)).await
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Request,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(resources::templates())
    }

    async fn read_resource(
        &self,
        resource: ReadResourceRequestParams,
        request: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let responses = resource.input_responses.as_ref();
        if let Some(ask) = self.session.input_needed(&request, responses).await {
            return Ok(ask.into());
        }
        Ok(resources::read(self.backend(&request).await?, &resource.uri).await?.into())
    }

    async fn list_prompts(&self, _: Page, _: Request) -> Result<ListPromptsResult, ErrorData> {
        Ok(prompt::list())
    }

    async fn get_prompt(
        &self,
        asked: GetPromptRequestParams,
        _: Request,
    ) -> Result<GetPromptResponse, ErrorData> {
        Ok(prompt::get(&asked, self.listed.dialect)?.into())
    }

    async fn on_roots_list_changed(&self, _: rmcp::service::NotificationContext<RoleServer>) {
        self.session.folder_changed().await;
    }
}
