//! Bounds on input, far above real use. `docs/security.md` lists them for users.

use std::time::Duration;

pub const CALL_BYTES: usize = 16 << 20;

/// One message from an MCP server.
pub const SERVER_MESSAGE_BYTES: usize = 64 << 20;

/// Lists and objects inside one another, in a call's input.
pub const VALUE_DEPTH: usize = 64;

pub const FILE_BYTES: usize = 8 << 20;
pub const RULES: usize = 50_000;
pub const PATTERN_BYTES: usize = 64 << 10;
/// The glob matcher recurses once for each star.
pub const PATTERN_STARS: usize = 256;
/// Shell constructs, substitutions and wrappers inside one another.
pub const NESTING: usize = 48;
pub const PARTS: usize = 20_000;
/// Words in a line, counted after expansion and once more inside each wrapper.
pub const WORDS: usize = 200_000;
/// Heredocs that start on one line. Bash has the same limit.
pub const HEREDOCS: usize = 16;
/// Words that one brace or glob expression may become.
pub const EXPANSION: usize = 4_096;
/// Bytes that all the expansions of a line may add up to.
pub const EXPANDED_BYTES: usize = 32 << 20;
/// Directory entries that one call may look at.
pub const DISK_ENTRIES: usize = 50_000;
/// Files of Git's own, such as settings and ignore files, that one call may open.
pub const GIT_FILES: usize = 50_000;
pub const PATH_BYTES: usize = 4_096;
pub const SYMLINK_HOPS: usize = 40;
/// Links that lead out of a folder that a command reads through them.
pub const FOLLOWED_LINKS: usize = 256;
/// Backtracking regexes take quadratic time, so they only see values up to this size.
pub const BACKTRACKING_BYTES: usize = 8 << 10;
pub const BACKTRACKING_STEPS: usize = 1_000_000;
/// Time that one call may spend in regexes.
pub const REGEX_TIME: Duration = Duration::from_millis(400);
/// Files that `use` one another in a chain, and all the files of one policy. Together they may hold
/// `FILE_BYTES`.
pub const USE_DEPTH: usize = 8;
pub const USED_FILES: usize = 64;

/// One script or task file that is read for the commands in it, and all of those for one call.
pub const BODY_BYTES: usize = 1 << 20;
pub const ALL_BODIES_BYTES: usize = 4 << 20;
/// Scripts and tasks that run one another.
pub const BODY_DEPTH: usize = 8;
/// Directory entries that one call may look at for secret files, and for a workspace's packages.
pub const SURVEYED_ENTRIES: usize = 20_000;
