//! Typing into a real terminal.

/// Types `keys`, and waits until `wanted` is shown.
#[track_caller]
pub fn press(terminal: &mut rexpect::session::PtySession, keys: &str, wanted: &str) {
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    // rexpect reads each byte as a character.
    terminal
        .exp_string(&wanted.bytes().map(char::from).collect::<String>())
        .unwrap();
}

/// The rest of a terminal's output, and the exit code.
pub fn leave(mut terminal: rexpect::session::PtySession) -> (String, i32) {
    let screen = terminal.exp_eof().unwrap();
    let Ok(rexpect::process::WaitStatus::Exited(_, code)) = terminal.process().wait() else {
        panic!("{screen}")
    };
    (screen, code)
}
