//! phpr in the place of `php`.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

const TOOL: &str = r#"#!/usr/bin/env php
<?php
if ($argv[1] === 'child') exit("child of $argv[2]\n");
$child = [PHP_BINARY, '-d', 'precision=3', __FILE__, 'child'];
proc_close(proc_open([...$child, 'proc_open'], [], $pipes));
passthru(implode(' ', array_map(escapeshellarg(...), [...$child, 'a shell'])));
echo shell_exec('php -r "echo PHP_SAPI;"'), " $argv[1]\n";
exit(3);
"#;

#[test]
fn linked_as_php_it_runs_tools_and_their_children() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("linked as php");
    fs::remove_dir_all(&folder).ok();
    fs::create_dir(&folder).unwrap();
    symlink(env!("CARGO_BIN_EXE_phpr"), folder.join("php")).unwrap();
    fs::write(folder.join("tool"), TOOL).unwrap();
    let path = format!("{}:/usr/bin:/bin", folder.display());
    let mut shell = Command::new("/bin/sh");
    let run =
        shell.args(["-c", "chmod +x tool && tool --help"]).env("PATH", path).current_dir(&folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&run.stdout), "child of proc_open\nchild of a shell\ncli --help\n");
    assert_eq!(run.status.code(), Some(3));
}
