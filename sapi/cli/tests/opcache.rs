//! The OPcache, as a script sees it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Each test's code can call these.
const HELPERS: &str = r#"<?php
function put($name, $code) { file_put_contents($path = __DIR__ . "/$name.php", "<?php $code"); return $path; }
function counts(...$names) {
    $status = opcache_get_status(false);
    $all = $status + $status['opcache_statistics'] + $status['memory_usage'] + $status['jit'];
    echo json_encode(array_map(fn ($name) => $all[$name], $names));
}
"#;

struct Folder(PathBuf);

impl Folder {
    fn new(name: &str) -> Folder {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("opcache").join(name);
        _ = fs::remove_dir_all(&path);
        fs::create_dir_all(&path).unwrap();
        Folder(path.canonicalize().unwrap())
    }

    /// Both streams, with the folder's path cut out. Each setting is one of `opcache.*`.
    fn run(&self, settings: &[&str], code: &str) -> String {
        fs::write(self.0.join("main.php"), [HELPERS, code].concat()).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
        for setting in ["enable_cli=1", "file_update_protection=0"].iter().chain(settings) {
            command.arg("-d").arg(format!("opcache.{setting}"));
        }
        let run = command.arg("main.php").current_dir(&self.0).output().unwrap();
        String::from_utf8([run.stdout, run.stderr].concat()).unwrap().replace(&format!("{}/", self.0.display()), "")
    }
}

#[test]
fn a_file_is_compiled_once_and_looked_at_as_the_settings_say() {
    let code = "$a = put('a', 'echo 1;'); include $a; include $a; put('a', 'echo 2;'); include $a;
        counts('hits', 'misses', 'num_cached_scripts');";
    let folder = Folder::new("validation");
    assert_eq!(folder.run(&["revalidate_freq=0"], code), "112[1,3,2]");
    assert_eq!(folder.run(&["revalidate_freq=3600"], code), "111[2,2,2]");
    assert_eq!(folder.run(&["revalidate_freq=0", "validate_timestamps=0"], code), "111[2,2,2]");
    assert_eq!(folder.run(&["file_update_protection=3600"], code), "112[0,4,0]");
    assert_eq!(folder.run(&["max_file_size=100"], code), "111[2,2,1]");
    assert_eq!(folder.run(&["enable=0"], "var_dump(opcache_get_status());"), "bool(false)\n");
}

#[test]
fn invalidating_and_resetting_bring_in_the_new_text() {
    let code = "$a = put('a', 'echo 1;'); echo json_encode([opcache_is_script_cached($a), opcache_compile_file($a)]);
        echo json_encode(opcache_is_script_cached($a)); put('a', 'echo 2;'); include $a;
        opcache_invalidate($a); include $a; put('a', 'echo 3;'); opcache_reset(); include $a;
        echo json_encode(opcache_invalidate('missing.php')); unlink($a); include $a;
        counts('manual_restarts', 'misses'); echo opcache_get_status()['scripts'][$a]['hits'];";
    assert_eq!(Folder::new("reset").run(&["validate_timestamps=0"], code), "[false,true]true123false3[1,1]1");
}

#[test]
fn a_cached_script_gives_its_diagnostics_superglobals_and_fresh_statics_each_time() {
    let code = r#"$a = put('a', 'static $n = 0; echo ++$n, gettype($_REQUEST); return "${n}";');
        set_error_handler(function () { echo '!'; }); include $a; include $a; counts('hits');"#;
    assert_eq!(Folder::new("again").run(&[], code), "!1array!1array[1]");
}

#[test]
fn the_files_in_use_are_hits_after_more_files_than_slots() {
    let code = "$hot = put('hot', '');
        for ($i = 0; $i < 400; $i++) { include put($i, \"return $i;\"); include $hot; }
        counts('cache_full', 'num_cached_scripts', 'max_cached_keys', 'hash_evictions', 'oom_evictions', 'hits', 'misses');
        for ($i = 200, $sum = 0; $i < 400; $i++) $sum += include \"$i.php\";
        counts('hits', 'misses'); echo $sum, include '0.php';";
    let printed = Folder::new("slots").run(&["max_accelerated_files=200"], code);
    assert_eq!(printed, "[true,223,223,179,0,399,402][599,402]599000");
}

#[test]
fn the_files_in_use_are_hits_after_more_bytes_than_memory() {
    let code = "for ($i = 0; $i < 300; $i++) include put($i, 'return \"' . str_pad($i, 40000) . '\";');
        counts('cache_full', 'hash_evictions', 'oom_evictions', 'hits', 'wasted_memory');
        for ($i = 150, $sum = 0; $i < 300; $i++) $sum += (int) include \"$i.php\";
        counts('hits', 'misses'); echo $sum;";
    let printed = Folder::new("memory").run(&["memory_consumption=8"], code);
    assert!(printed.starts_with("[true,0,9") && printed.ends_with(",0,0][150,301]33675"), "{printed}");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn the_file_cache_outlives_a_process_and_is_rebuilt_when_damaged() {
    let (folder, cache) = (Folder::new("files"), Folder::new("files-cache"));
    let setting = format!("file_cache={}", cache.0.display());
    let code = "echo (int) opcache_is_script_cached_in_file_cache('a.php'), include 'a.php'; counts('misses');";
    fs::write(folder.0.join("a.php"), "<?php return 'a';").unwrap();
    assert_eq!(folder.run(&[&setting], code), "0a[2]");
    assert_eq!(folder.run(&[&setting], code), "1a[0]");
    let damages: [fn(&mut Vec<u8>); 3] = [|bytes| bytes.truncate(40), |bytes| bytes[70] ^= 1, |bytes| bytes[8] += 1];
    for damage in damages {
        for file in files_under(&cache.0) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!(folder.run(&[&setting], code) + &folder.run(&[&setting], code), "0a[2]1a[0]");
    }
    fs::write(folder.0.join("a.php"), "<?php return 'b';").unwrap();
    assert_eq!(folder.run(&[&setting, "validate_timestamps=0"], code), "1a[0]");
    assert_eq!(folder.run(&[&setting], code), "0b[1]");
    let only =
        folder.run(&[&setting, "file_cache_only=1"], "echo include 'a.php', join(array_keys(opcache_get_status()));");
    assert_eq!(only, "bopcache_enabledfile_cachefile_cache_only");
    assert!(folder.run(&["file_cache=relative"], "").contains("must be a full path of an accessible directory"));
}

#[test]
fn the_debug_level_dumps_code_before_and_after_the_optimizer() {
    let (folder, code) = (Folder::new("dumps"), "function f() { $a = 20; return $a + 22; }");
    let [before, after] =
        ["opt_debug_level=0x10000", "opt_debug_level=0x20000"].map(|level| folder.run(&[level], code));
    assert!(before.contains("Binary(Add) $a 22") && !before.contains(" 42"), "{before}");
    assert!(after.contains(" 42") && !after.contains("Binary(Add) $a 22"), "{after}");
}

#[test]
#[cfg(feature = "jit")]
fn the_settings_control_the_jit() {
    let (folder, code) = (Folder::new("jit"), "counts('on', 'buffer_size');");
    assert_eq!(folder.run(&["jit=1255", "jit_buffer_size=16M"], code), "[true,16777216]");
    assert_eq!(folder.run(&["jit=disable"], code), "[false,0]");
    assert_eq!(folder.run(&["jit_buffer_size=0"], code), "[false,0]");

    let traces_of = |code: &str| {
        let code = format!("$f = function () {{ for ($i = 0; $i < 9; $i++); }}; {code} $f();");
        let run = Command::new(env!("CARGO_BIN_EXE_phpr")).args(["--jit=eager", "--jit-stats", "-r", &code]).output();
        String::from_utf8(run.unwrap().stderr).unwrap()
    };
    assert!(!traces_of("").starts_with("traces compiled: 0"));
    assert!(traces_of("opcache_jit_blacklist($f);").starts_with("traces compiled: 0"));
}

#[test]
fn the_api_can_be_restricted() {
    let printed = Folder::new("restricted").run(&["restrict_api=/elsewhere"], "var_dump(opcache_reset());");
    assert!(printed.contains("restricted by \"restrict_api\"") && printed.ends_with("bool(false)\n"), "{printed}");
}

#[test]
fn what_is_preloaded_is_there_without_its_files() {
    let folder = Folder::new("preload");
    let files = [
        (
            "preload",
            "opcache_compile_file('child.php'); opcache_compile_file('orphan.php'); require 'base.php';
            const K = 1; $g = Base::$n = 5; class_alias('Base', 'Other'); echo 'preloading;';",
        ),
        (
            "child",
            "class Child extends Base { function make(): Made {} } class Made extends Base {} function f() {} echo 'ran;';",
        ),
        (
            "base",
            "class Base implements Countable { static $n = 0; function make(): Base {} function count(): int {} }",
        ),
        ("orphan", "class Orphan extends Missing {}"),
    ];
    files
        .iter()
        .for_each(|(name, code)| fs::write(folder.0.join(format!("{name}.php")), format!("<?php {code}")).unwrap());
    let code = "echo json_encode([new Child instanceof Other, Base::$n, function_exists('f'), class_exists('Orphan'),
            defined('K'), isset($g), count(get_included_files())]);
        require 'child.php'; require 'base.php'; echo json_encode(opcache_get_status()['preload_statistics']['classes']);";
    assert_eq!(
        folder.run(&["preload=preload.php"], code),
        "preloading;\nWarning: Can't preload unlinked class Orphan: Unknown parent Missing in orphan.php on line 1\n\
         [true,0,true,false,false,false,1]ran;[\"Base\",\"Child\",\"Made\"]"
    );
    let printed = folder.run(&["preload=orphan.php"], "echo 'main';");
    assert!(printed.contains("Class \"Missing\" not found") && printed.ends_with("has failed\n"), "{printed}");
}
