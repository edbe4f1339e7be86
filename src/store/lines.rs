//! Reading JSON lines without holding more of one than a call may have.

use std::io::{BufRead, Read};

use crate::error::{Error, Result};
use crate::limits;
use crate::text::without_bom;

/// Reads one line, of which no more than the size limit is kept. `None` at the end.
pub fn next_line(input: &mut impl BufRead) -> std::io::Result<Option<Result<String>>> {
    let mut bytes = Vec::new();
    if input
        .take(limits::CALL_BYTES as u64 + 1)
        .read_until(b'\n', &mut bytes)?
        == 0
    {
        return Ok(None);
    }
    if let Err(error) = crate::call::check_size(bytes.len()) {
        if !bytes.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        return Ok(Some(Err(error)));
    }
    let line = String::from_utf8(bytes).map_err(|_| Error::new("the line is not UTF-8 text"));
    Ok(Some(line.map(|line| {
        without_bom(&line).trim_end_matches(['\r', '\n']).to_owned()
    })))
}
