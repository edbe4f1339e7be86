//! Whatever a script, a file of tasks or a statement holds, the call gets a verdict. Nothing is run.
#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use callgate::{Call, Gate, Reason};

const POLICY: &str = "use: [coding]\nrules:\n  - deny: \"exec({'command': 'git push *'})\"\n";
const LINE: &str = "npm test -- a; deno task test; composer test; sh run.sh a; grep -r A .";

static GATE: LazyLock<Gate> =
    LazyLock::new(|| Gate::new(POLICY.parse().unwrap()).with_home("/nowhere"));

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::temp_dir().join(format!("callgate-fuzz-{}", std::process::id()));
    std::fs::create_dir_all(&folder).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let quoted = format!("'{}'", text.replace('\'', r"'\''"));
    let as_a_task = format!(r#"{{"scripts": {{"test": {text:?}}}}}"#);
    for (name, content) in [
        ("package.json", as_a_task.as_str()),
        ("deno.json", text),
        ("composer.json", text),
        ("run.sh", text),
        (".env", text),
    ] {
        std::fs::write(PROJECT.join(name), content).unwrap();
    }
    let line = format!("{LINE}; sqlite3 a.db {quoted}; python3 -c {quoted}; rg -. {quoted}");
    let call = Call::shell(line).with_cwd(&*PROJECT);
    assert_ne!(GATE.decide(&call).reason(), Reason::Error);
});
