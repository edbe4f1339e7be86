//! The processes above this one.

use std::path::PathBuf;

const MOST_ANCESTORS: usize = 64;

/// Their ids, the parent first.
pub fn ancestors() -> Vec<u32> {
    let parents = std::iter::successors(Some(std::os::unix::process::parent_id()), |pid| {
        parent_of(*pid)
    });
    parents
        .take_while(|pid| *pid != 0)
        .take(MOST_ANCESTORS)
        .collect()
}

/// An id means the same to two processes only if this is the same. It differs between containers.
pub fn namespace() -> Option<PathBuf> {
    std::fs::read_link("/proc/self/ns/pid").ok()
}

#[cfg(target_os = "linux")]
fn parent_of(pid: u32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status
        .lines()
        .find_map(|line| line.strip_prefix("PPid:"))?
        .trim()
        .parse()
        .ok()
}

#[cfg(not(target_os = "linux"))]
fn parent_of(pid: u32) -> Option<u32> {
    let mut ps = std::process::Command::new("/bin/ps");
    let output = ps
        .args(["-o", "ppid=", "-p", &pid.to_string()])
        .output()
        .ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().parse().ok()
}
