//! Tools for working on a policy. They return data, and print nothing.

pub mod edits;
pub mod explain;
pub mod impact;
pub mod lint;
pub mod review;
