//! Shell lines: every command that could run, and every file that could be opened, becomes a part.
//!
//! `syntax` turns text into a tree, `expand` turns words into arguments, and `flow` follows the
//! tree.

pub mod dialect;
mod expand;
pub mod flow;
pub mod powershell;
pub mod state;
pub mod syntax;
