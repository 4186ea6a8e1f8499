//! Scripts and settings as editors save them, at the paths that people give them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("saved").join(name);
    _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder.canonicalize().unwrap()
}

/// Both outputs, with the folder's path cut out.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let run = Command::new(env!("CARGO_BIN_EXE_phpr")).arg("-n").args(arguments).current_dir(folder).output().unwrap();
    let text = |bytes: &[u8]| bytes.escape_ascii().to_string();
    let printed = text(&[run.stdout, run.stderr].concat());
    (run.status.code().unwrap(), printed.replace(&text(format!("{}/", folder.display()).as_bytes()), ""))
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn a_script_prints_what_it_does_in_php() {
    let folder = folder("scripts");
    let cases: [(&[u8], &str); 8] = [
        (b"<?php\r\n// note\r\necho __LINE__, <<<A\r\n  a\r\n   b\r\n  A; ?>\r\ntext\r\n", r"3a\r\n btext\r\n"),
        (b"<?php\r# note\recho __LINE__; ?>\rtext", "3text"),
        (b"\xEF\xBB\xBF<?php echo 1;", r"\xef\xbb\xbf1"),
        (b"#!/usr/bin/env php\r<?php echo 'only a line feed ends the first line';\r", ""),
        (b"#!/usr/bin/env php\r\n<?php declare(strict_types=1); echo __LINE__;", "2"),
        (b"<?php $caf\xE9 = '\xE9'; echo \"$caf\xE9\", strlen($caf\xE9); // \xE9", r"\xe91"),
        (b"<?php echo 1 ?>\n\nafter", r"1\nafter"),
        (b"\xFF\xFEa\0", r"\xff\xfea\x00"),
    ];
    for (source, printed) in cases {
        fs::write(folder.join("a.php"), source).unwrap();
        assert_eq!(run(&folder, &["a.php"]), (0, printed.into()));
        assert_eq!(run(&folder, &["-r", "include 'a.php';"]), (0, printed.into()));
    }
}

#[test]
fn a_path_may_have_spaces_accents_and_links() {
    let folder = folder("mes pièces");
    fs::create_dir(folder.join("a b")).unwrap();
    fs::write(
        folder.join("a b/main.php"),
        "<?php require_once __DIR__ . '/é.php'; require_once 'link/é.php'; echo ' ', $argv[0];",
    )
    .unwrap();
    fs::write(folder.join("a b/é.php"), "<?php echo __FILE__;").unwrap();
    std::os::unix::fs::symlink("a b", folder.join("link")).unwrap();
    std::os::unix::fs::symlink("link/main.php", folder.join("run me")).unwrap();
    assert_eq!(run(&folder, &["run me"]), (0, r"a b/\xc3\xa9.php run me".into()));
}

#[test]
fn utf_16_is_named() {
    let folder = folder("wide");
    for (mark, unit) in
        [("\u{FEFF}", u16::to_le_bytes as fn(_) -> _), ("\u{FEFF}", u16::to_be_bytes), ("", u16::to_le_bytes)]
    {
        fs::write(folder.join("a.php"), utf16(&format!("{mark}<?php echo 1;"), unit)).unwrap();
        let complaint =
            r"\nFatal error: This file is in UTF-16, which hides its PHP code; save it as UTF-8 in a.php on line 1\n";
        assert_eq!(run(&folder, &["a.php"]), (255, complaint.into()));

        fs::write(folder.join("php.ini"), utf16(&format!("{mark}precision=3"), unit)).unwrap();
        let complaint = r"PHP:  syntax error, unexpected UTF-16 text (save the file as UTF-8) in php.ini on line 1\n";
        assert_eq!(run(&folder, &["-c", "php.ini", "-r", ";"]), (0, complaint.into()));
    }
}
