//! Whatever waits for a key ends when its terminal is closed, even if no signal says so.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use rustix::fs::{Mode, OFlags, open};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{Winsize, tcsetwinsize};

use crate::support::{Sandbox, rules};

fn window_and_terminal() -> (File, File) {
    let window = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    fcntl_setfd(&window, FdFlags::CLOEXEC).unwrap();
    grantpt(&window).and_then(|()| unlockpt(&window)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = open(ptsname(&window, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
    tcsetwinsize(
        &terminal,
        Winsize {
            ws_row: 24,
            ws_col: 80,
            ws_xpixel: 0,
            ws_ypixel: 0,
        },
    )
    .unwrap();
    (window.into(), terminal.into())
}

#[test]
fn no_screen_outlives_its_window() {
    for (arguments, shown) in [
        (&["inbox"][..], "quit"),
        (&["approvals", "tui"], "frob"),
        (&[], "›"),
    ] {
        let sandbox = Sandbox::with_policy(&rules("grants", &["allow frob *"]));
        let ((mut window, terminal), mut command) =
            (window_and_terminal(), sandbox.command(arguments));
        let stream = || terminal.try_clone().unwrap();
        let mut child = command
            .stdin(stream())
            .stdout(stream())
            .stderr(stream())
            .spawn()
            .unwrap();
        drop((command, terminal));
        let (mut screen, mut byte) = (Vec::new(), [0]);
        while !screen.ends_with(shown.as_bytes()) {
            window.read_exact(&mut byte).unwrap();
            screen.extend(byte);
        }
        drop(window);
        let status = (0..600).find_map(|_| {
            std::thread::sleep(Duration::from_millis(50));
            child.try_wait().unwrap()
        });
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(
            matches!(status.and_then(|status| status.code()), Some(0 | 1)),
            "{arguments:?}: {status:?}"
        );
        assert!(!sandbox.path("~/.callgate/inbox.sock").exists());
    }
}
