//! An edit to any file is refused, or changes what it should and keeps the comments.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    callgate::check_edits(text);
});
