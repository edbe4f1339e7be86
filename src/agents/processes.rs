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

/// The words after the agent's own name, on the command line of each process above this one that
/// has that name.
pub fn words_of(agent: &str) -> Vec<String> {
    let mut words = Vec::new();
    for line in ancestors().into_iter().filter_map(command_line_of) {
        // An agent that is a script stands after its interpreter, and perhaps after flags of that.
        let mut names = line
            .iter()
            .enumerate()
            .filter(|(_, word)| !word.starts_with('-'))
            .take(2);
        if let Some((at, _)) = names.find(|(_, word)| word.contains(agent) && !word.contains(' ')) {
            words.extend(line.iter().skip(at + 1).cloned());
        }
    }
    words
}

#[cfg(target_os = "linux")]
fn command_line_of(pid: u32) -> Option<Vec<String>> {
    let line = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    Some(
        String::from_utf8_lossy(&line)
            .split('\0')
            .map(str::to_owned)
            .collect(),
    )
}

#[cfg(not(target_os = "linux"))]
fn command_line_of(pid: u32) -> Option<Vec<String>> {
    let output = std::process::Command::new("/bin/ps")
        .args(["-ww", "-o", "command=", "-p", &pid.to_string()])
        .output()
        .ok()?;
    Some(
        String::from_utf8_lossy(&output.stdout)
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    )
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
