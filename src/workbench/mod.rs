//! Tools for working on a policy. They return data, and print nothing.

pub mod lint;
