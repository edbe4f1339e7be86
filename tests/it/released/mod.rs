//! What a release stored, printed and documented works in every later one.

mod folder;
mod formats;
mod v1;
mod v2;
