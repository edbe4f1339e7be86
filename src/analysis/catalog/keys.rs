//! The keys of the command catalog. `build.rs` shares this file, so it imports nothing from the
//! crate.

/// Each `(spelling, name)` that a key stands for. Commas part commands that share a description,
/// brackets group them, and `|` joins the spellings of a command's last word: `npm (install|i, ci),
/// yarn`.
pub fn expand(key: &str) -> Vec<(String, String)> {
    let mut names = Vec::new();
    for command in choices(&mut key.chars(), 0) {
        let words: Vec<_> = command.split_whitespace().collect();
        let Some((last, parents)) = words.split_last() else {
            continue;
        };
        let with_parents = |word: &str| [parents, &[word]].concat().join(" ");
        let name = with_parents(last.split('|').next().unwrap_or(last));
        for spelling in last.split('|') {
            names.push((with_parents(spelling), name.clone()));
        }
    }
    names
}

const MOST_CHOICES: usize = 4096;
const DEEPEST: usize = 8;

/// Reads up to the closing bracket.
fn choices(key: &mut std::str::Chars<'_>, depth: usize) -> Vec<String> {
    let mut done = Vec::new();
    let mut starts = vec![String::new()];
    while let Some(c) = key.next() {
        match c {
            ')' => break,
            ',' => {
                done.append(&mut starts);
                starts.push(String::new());
            }
            '(' if depth < DEEPEST => starts = each_with_each(&starts, &choices(key, depth + 1)),
            c => {
                for start in &mut starts {
                    start.push(c);
                }
            }
        }
    }
    done.extend(starts);
    done
}

fn each_with_each(starts: &[String], ends: &[String]) -> Vec<String> {
    let mut joined = Vec::new();
    for start in starts {
        for end in ends {
            if joined.len() == MOST_CHOICES {
                return joined;
            }
            joined.push(format!("{start}{}", end.trim()));
        }
    }
    joined
}
