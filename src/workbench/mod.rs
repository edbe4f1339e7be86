//! Tools for working on a policy. They return data, and print nothing.

pub mod completion;
pub mod description;
pub mod diff;
pub mod draft;
pub mod edits;
pub mod explain;
pub mod impact;
pub mod lint;
pub mod lsp;
pub mod repl;
pub mod review;
