//! Secrets, payloads, JSON-RPC, the hosts' settings and their rule files.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| callgate::check_parsers(text));
