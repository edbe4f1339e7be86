//! A search is a walk of folders: which files it opens, and what it prints of them.

pub mod filter;
pub mod pattern;
pub mod secrets;
