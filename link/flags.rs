//! How a release binary is linked. A hook's time goes mostly to starting up; `docs/performance.md` has the reasons.

use std::path::Path;

/// Empty unless the linker is known to take them: on another target, or where the user has chosen flags or a linker.
pub fn for_quick_start(out: &Path) -> std::io::Result<Vec<String>> {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let is_customised = !variable("CARGO_ENCODED_RUSTFLAGS").is_empty() || !variable("RUSTC_LINKER").is_empty();
    if is_customised || variable("TARGET") != "x86_64-unknown-linux-gnu" || variable("PROFILE") != "release" {
        return Ok(Vec::new());
    }
    let script = out.join("hook-order.ld");
    let functions = include_str!("hook-order.txt").lines().map(|name| format!("*(.text*.{name}*)\n"));
    let functions: String = functions.collect();
    std::fs::write(&script, format!("SECTIONS {{ .text.hook : {{\n{functions}}} }} INSERT AFTER .text;\n"))?;
    let static_unwinder = "-Wl,--whole-archive,-l:libgcc_eh.a,--no-whole-archive";
    Ok(vec!["-no-pie".to_owned(), static_unwinder.to_owned(), format!("-T{}", script.display())])
}
