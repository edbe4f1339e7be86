//! Opening a file in the person's editor.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::analysis::catalog::table::EDITORS_WITH_A_LINE_AFTER_THE_NAME;
use crate::error::{Error, Result};

/// Returns once the editor has ended.
pub fn open(file: &Path, line: Option<usize>) -> Result<()> {
    let mut named = ["VISUAL", "EDITOR"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok());
    let editor = named
        .find(|editor| !editor.is_empty())
        .unwrap_or("vi".to_owned());
    // The editor's name may come with flags, so a shell splits it. The file's name stays one word.
    let status = Command::new("sh")
        .args(["-c", &format!("{editor} \"$@\""), "sh"])
        .args(arguments(&editor, file, line))
        .status()?;
    if !status.success() {
        return Err(Error::new(format!("the editor failed: {status}"))
            .help("set EDITOR to your editor's command"));
    }
    Ok(())
}

/// Most editors take `+7 FILE`. The others take `FILE:7`, some of them after a flag.
fn arguments(editor: &str, file: &Path, line: Option<usize>) -> Vec<OsString> {
    let Some(line) = line else {
        return vec![file.into()];
    };
    let program = editor.split_whitespace().next().unwrap_or_default();
    let program = program.rsplit('/').next().unwrap_or_default();
    for known in EDITORS_WITH_A_LINE_AFTER_THE_NAME.iter() {
        let (name, flag) = crate::text::cut_at(known, '=');
        if name == program {
            let mut place = OsString::from(file);
            place.push(format!(":{line}"));
            return flag
                .map(OsString::from)
                .into_iter()
                .chain([place])
                .collect();
        }
    }
    vec![format!("+{line}").into(), file.into()]
}
