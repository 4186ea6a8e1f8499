//! The part of path handling that `__DIR__` shares with `dirname`.

/// All before the last component: `.` if there is nothing, and `/` for what lies directly under the root.
pub fn directory_of(path: &[u8]) -> &[u8] {
    let without_slashes = |path: &[u8]| path.iter().rposition(|&byte| byte != b'/').map(|last| last + 1);
    let Some(end) = without_slashes(path) else { return &path[..path.len().min(1)] };
    let Some(slash) = path[..end].iter().rposition(|&byte| byte == b'/') else { return b"." };
    &path[..without_slashes(&path[..slash]).unwrap_or(1)]
}
