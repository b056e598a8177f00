//! The types in which a host's file describes it.

mod check;
pub mod event;
mod host;
mod protocol;
mod subject;

pub use self::check::Check;
pub use self::event::{Event, EventKind, HookReply, PromptOrigin, ToolUse};
pub use self::host::{
    Adapter, HookFile, HookLayout, Host, HostConfig, OffSwitch, Plugin, RivalPlugin, ServerTable,
    SetupScope, desktop_config_folder, path_variable,
};
pub use self::protocol::{Protocol, Subscription};
pub use self::subject::{Argument, Subject};
