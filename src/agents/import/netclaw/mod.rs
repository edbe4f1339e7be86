//! netclaw's saved grants, and its approval policy.

mod grants;

mod json;

mod policy;

pub use grants::read_grants;
pub use json::get;
pub use policy::read_policy;
