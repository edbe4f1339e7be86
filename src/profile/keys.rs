//! The keys of the command catalog. `build.rs` shares this file, so it imports nothing from the crate.

/// Each `(spelling, name)` that a key stands for. Commas part commands that share a description,
/// and `|` joins the spellings of a command's last word: `npm install|i, npm ci`.
pub fn expand(key: &str) -> Vec<(String, String)> {
    let mut names = Vec::new();
    for command in key.split(',') {
        let words: Vec<_> = command.split_whitespace().collect();
        let Some((last, parents)) = words.split_last() else { continue };
        let with = |word: &str| parents.iter().copied().chain([word]).collect::<Vec<_>>().join(" ");
        let name = with(last.split('|').next().unwrap_or(last));
        names.extend(last.split('|').map(|spelling| (with(spelling), name.clone())));
    }
    names
}
