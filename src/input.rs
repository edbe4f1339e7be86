//! Turning bytes into text. Every file, stream and line is read here, within a limit on its size.

use std::io::{BufRead, ErrorKind, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::limits;

/// Splits off the byte-order mark that some editors put first. Only code that writes a file back
/// needs the first half.
pub fn split_bom(text: &str) -> (&str, &str) {
    const BOM: &str = "\u{feff}";
    match text.strip_prefix(BOM) {
        Some(rest) => (BOM, rest),
        None => ("", text),
    }
}

pub fn without_bom(text: &str) -> &str {
    split_bom(text).1
}

/// A file's text, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    Ok(read_verbatim(path)?.map(|text| without_bom(&text).to_owned()))
}

/// The text of a file that must exist.
pub fn read_existing(path: &Path) -> Result<String> {
    read_text(path)?.ok_or_else(|| Error::io("read", path, "there is no such file"))
}

/// As [`read_text`], but with every byte kept, for a file that will be edited.
pub fn read_verbatim(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = read_bytes(path)? else {
        return Ok(None);
    };
    match String::from_utf8(bytes) {
        Ok(text) => Ok(Some(text)),
        Err(_) => {
            let error = Error::io("read", path, "it is not UTF-8 text");
            Err(error.help("save it with the UTF-8 encoding"))
        }
    }
}

/// A file's bytes, or `None` if there is no such file.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    let file = match std::fs::File::open(path) {
        Ok(file) => file,
        // A link that leads nowhere is a file gone missing, not an empty one.
        Err(cause) if cause.kind() == ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        Err(cause) => return Err(Error::io("read", path, cause)),
    };
    let bytes = match read_past(limits::FILE_BYTES, file) {
        Ok(bytes) => bytes,
        Err(cause) if cause.kind() == ErrorKind::IsADirectory => {
            return Err(Error::io("read", path, "it is a folder"));
        }
        Err(cause) => return Err(Error::io("read", path, cause)),
    };
    if bytes.len() > limits::FILE_BYTES {
        let megabytes = limits::FILE_BYTES >> 20;
        let cause = format!("it is larger than the limit of {megabytes} MiB");
        return Err(Error::io("read", path, cause));
    }
    Ok(Some(bytes))
}

/// All of a stream that holds one call.
pub fn read_call(stream: impl Read) -> Result<String> {
    decode_call(&read_past(limits::CALL_BYTES, stream)?, "input")
}

/// The next line without its end, or `None` after the last one.
///
/// The inner error is about this line alone, so the caller can go on to the next.
pub fn next_line(stream: &mut impl BufRead) -> std::io::Result<Option<Result<String>>> {
    let mut bytes = Vec::new();
    let mut limited = stream.take(limits::CALL_BYTES as u64 + 1);
    if limited.read_until(b'\n', &mut bytes)? == 0 {
        return Ok(None);
    }
    if bytes.len() > limits::CALL_BYTES && !bytes.ends_with(b"\n") {
        stream.skip_until(b'\n')?;
    }
    let mut line = decode_call(&bytes, "line");
    if let Ok(text) = &mut line {
        text.truncate(text.trim_end_matches(['\r', '\n']).len());
    }
    Ok(Some(line))
}

pub fn check_call_size(bytes: usize) -> Result<()> {
    if bytes > limits::CALL_BYTES {
        let megabytes = limits::CALL_BYTES >> 20;
        return Err(Error::new(format!(
            "the call is larger than the limit of {megabytes} MiB"
        )));
    }
    Ok(())
}

/// Stops one byte past `limit`, which is enough to tell that the stream is too long.
fn read_past(limit: usize, stream: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(8 << 10);
    stream.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn decode_call(bytes: &[u8], noun: &str) -> Result<String> {
    check_call_size(bytes.len())?;
    match str::from_utf8(bytes) {
        Ok(text) => Ok(without_bom(text).to_owned()),
        Err(_) => Err(Error::new(format!("the {noun} is not UTF-8 text"))),
    }
}
