//! The keys of the command catalog. `build.rs` shares this file, so it imports nothing from the crate.

/// Each `(spelling, name)` that a key stands for. Commas part commands that share a description, brackets group
/// them, and `|` joins the spellings of a command's last word: `npm (install|i, ci), yarn`.
pub fn expand(key: &str) -> Vec<(String, String)> {
    let mut names = Vec::new();
    for command in choices(&mut key.chars(), 0) {
        let words: Vec<_> = command.split_whitespace().collect();
        let Some((last, parents)) = words.split_last() else {
            continue;
        };
        let with = |word: &str| {
            parents
                .iter()
                .copied()
                .chain([word])
                .collect::<Vec<_>>()
                .join(" ")
        };
        let name = with(last.split('|').next().unwrap_or(last));
        names.extend(
            last.split('|')
                .map(|spelling| (with(spelling), name.clone())),
        );
    }
    names
}

const MOST_CHOICES: usize = 4096;
const DEEPEST: usize = 8;

/// Reads up to the closing bracket.
fn choices(key: &mut std::str::Chars<'_>, depth: usize) -> Vec<String> {
    let (mut done, mut starts) = (Vec::new(), vec![String::new()]);
    while let Some(c) = key.next().filter(|c| *c != ')') {
        match c {
            ',' => done.append(&mut std::mem::replace(&mut starts, vec![String::new()])),
            '(' if depth < DEEPEST => {
                let ends = choices(key, depth + 1);
                let joined = starts
                    .iter()
                    .flat_map(|start| ends.iter().map(move |end| format!("{start}{}", end.trim())));
                starts = joined.take(MOST_CHOICES).collect();
            }
            c => starts.iter_mut().for_each(|start| start.push(c)),
        }
    }
    done.extend(starts);
    done
}
