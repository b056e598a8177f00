//! Both of hyper-mcp's interfaces: `call` and `describe` are the older one.

use std::cell::Cell;

use extism_pdk::{FnResult, plugin_fn};

use crate::Plugin;

thread_local! {
    /// Empty during a call. A host cancels a call by stopping it wherever it is, and a lock that
    /// was left held would fail every later call.
    static PLUGIN: Cell<Option<Box<Plugin>>> = const { Cell::new(None) };
}

fn answer(message: &[u8], field: &str) -> String {
    let mut plugin = PLUGIN.take().unwrap_or_default();
    let result = plugin.call_tool(message, field);
    PLUGIN.set(Some(plugin));
    result.to_string()
}

#[plugin_fn]
pub fn call_tool(message: Vec<u8>) -> FnResult<String> {
    Ok(answer(&message, "request"))
}

#[plugin_fn]
pub fn list_tools() -> FnResult<String> {
    Ok(crate::list_tools().to_string())
}

#[plugin_fn]
pub fn call(message: Vec<u8>) -> FnResult<String> {
    Ok(answer(&message, "params"))
}

#[plugin_fn]
pub fn describe() -> FnResult<String> {
    Ok(crate::list_tools().to_string())
}
