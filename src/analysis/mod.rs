//! What a call will do. This layer reads calls, and knows nothing of policies.
//!
//! `split` cuts a call into `part`s. For a shell line it asks `shell`, which asks `command` what
//! the `catalog` says about each command. What cannot be read becomes a `doubt`.

pub mod catalog;
pub mod command;
pub mod doubt;
pub(crate) mod inline_code;
pub mod part;
pub mod place;
pub mod search;
pub mod secret;
pub mod shell;
pub mod split;
pub mod tool_classes;
