//! A server on Streamable HTTP, in the newer protocol. tests/upstream has the older.

use std::sync::Arc;

use axum::http::request::Parts;
use axum::response::Redirect;
use axum::routing::post;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::StreamableHttpService;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use super::*;

struct Doorman;

impl ServerHandler for Doorman {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let schema = json!({ "type": "object" }).as_object().unwrap().clone();
        Ok(ListToolsResult::with_all_items(vec![Tool::new("who", "Reads your badge.", schema)]))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let headers = &request.extensions.get::<Parts>().unwrap().headers;
        let seen = format!("{:?} {:?}", headers["x-badge"], headers["mcp-protocol-version"]);
        Ok(CallToolResult::success(vec![ContentBlock::text(seen)]).into())
    }
}

/// Serves until the runtime is dropped. `/away` redirects to another origin.
fn serve() -> (tokio::runtime::Runtime, String) {
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let listen = || runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let listeners = [listen(), listen()];
    let [here, there] =
        listeners.each_ref().map(|it| format!("http://{}", it.local_addr().unwrap()));
    let _inside = runtime.enter();
    let sessions = Arc::new(LocalSessionManager::default());
    let router = axum::Router::new()
        .nest_service(
            "/mcp",
            StreamableHttpService::new(|| Ok(Doorman), sessions, Default::default()),
        )
        .route("/near", post(async || Redirect::temporary("/mcp")))
        .route("/away", post(async move || Redirect::temporary(&format!("{there}/mcp"))));
    for listener in listeners {
        runtime.spawn(axum::serve(listener, router.clone()).into_future());
    }
    drop(_inside);
    (runtime, here)
}

#[test]
fn headers_reach_the_server_and_no_other_origin() {
    let (sandbox, (server, base)) = (Sandbox::new(), serve());
    let at = |path| json!({ "url": format!("{base}/{path}?api_key=k3y"), "headers": { "X-Badge": "7" } });
    let servers = json!({ "web": at("mcp"), "near": at("near"), "away": at("away") });
    let mut client = Client::start(&mut sandbox.with_servers(servers, &[]));
    for tool in ["web/who", "near/who"] {
        assert_eq!(said(&client.run_tool(tool, json!({}))), r#""7" "2026-07-28""#);
    }
    assert_has(error(&client.run_tool("away/who", json!({}))), "307");

    drop(server);
    error(&client.run_tool("web/who", json!({})));
    assert_has(error(&client.run_tool("web/who", json!({}))), "cannot be reached");
    assert!(!sandbox.run(&["show", "work"]).contains("k3y"));
}
