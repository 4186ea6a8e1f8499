//! `phpr --build`, and the programs that it makes.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// The two files of Composer's that the builder reads or that matter to it, with a small loader of our own.
const AUTOLOADER: [(&str, &str); 2] = [
    (
        "vendor/composer/autoload_static.php",
        r"<?php namespace Composer\Autoload;
        class ComposerStaticInit0 {
            public static $files = ['a' => __DIR__ . '/../..' . '/helpers.php'];
            public static $prefixDirsPsr4 = ['App\\' => [__DIR__ . '/../..' . '/src']];
            public static $prefixesPsr0 = ['O' => ['Old_' => [__DIR__ . '/../..' . '/lib']]];
            public static $classMap = ['Mapped' => __DIR__ . '/../../odd.inc', 'Unused' => __DIR__ . '/../../broken.php'];
        }",
    ),
    (
        "vendor/composer/loader.php",
        r"<?php use Composer\Autoload\ComposerStaticInit0 as Rules;
        require __DIR__ . '/autoload_static.php';
        spl_autoload_register(function ($class) {
            $file = Rules::$classMap[$class] ?? (str_starts_with($class, 'App\\')
                ? Rules::$prefixDirsPsr4['App\\'][0] . strtr(substr($class, 3), '\\', '/') . '.php'
                : Rules::$prefixesPsr0['O']['Old_'][0] . '/' . strtr($class, '_', '/') . '.php');
            if (file_exists($file)) require $file;
        });
        foreach (Rules::$files as $file) require $file;",
    ),
];

/// Sources are in `root/project`, and the executable is `root/app`.
struct Project {
    root: PathBuf,
}

impl Project {
    fn new(name: &str, files: &[(&str, &str)]) -> Project {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).canonicalize().unwrap().join("build").join(name);
        _ = fs::remove_dir_all(&root);
        let project = Project { root };
        project.write(files);
        project
    }

    fn write(&self, files: &[(&str, &str)]) {
        for (name, text) in files {
            let path = self.root.join("project").join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    /// Whether it succeeded, and both streams with the project's path cut out.
    fn outcome(&self, run: Output) -> (bool, String) {
        let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
        (run.status.success(), printed.replace(&format!("{}/project/", self.root.display()), ""))
    }

    fn phpr(&self, words: &[&str]) -> (bool, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_phpr"));
        command.args(words).current_dir(self.root.join("project")).env("XDG_CACHE_HOME", self.root.join("cache"));
        self.outcome(command.output().unwrap())
    }

    fn try_build(&self, options: &[&str]) -> (bool, String) {
        self.phpr(&[&["--build", "main.php", "-o", "../app"], options].concat())
    }

    fn build(&self, options: &[&str]) -> String {
        let (succeeded, printed) = self.try_build(options);
        assert!(succeeded, "{printed}");
        printed
    }

    fn executable(&self) -> Vec<u8> {
        fs::read(self.root.join("app")).unwrap()
    }

    /// With the sources moved away.
    fn run(&self, arguments: &[&str]) -> (bool, String) {
        fs::rename(self.root.join("project"), self.root.join("moved")).unwrap();
        let run = Command::new("./app").args(arguments).current_dir(&self.root).output().unwrap();
        fs::rename(self.root.join("moved"), self.root.join("project")).unwrap();
        self.outcome(run)
    }
}

/// Each executable is a copy of the engine.
impl Drop for Project {
    fn drop(&mut self) {
        _ = fs::remove_file(self.root.join("app"));
    }
}

#[test]
fn requires_are_followed_and_every_argument_is_the_programs() {
    let main = "<?php define('ROOT', dirname(__FILE__)); require 'parts/a.php'; require_once 'searched.php';
        $folder = ROOT . DIRECTORY_SEPARATOR . 'parts'; foreach (['c', 'd'] as $name) include \"$folder/$name.php\";
        set_include_path(__DIR__ . '/later' . PATH_SEPARATOR . get_include_path()); require 'late.php';
        require __DIR__ . '/link/e.php'; echo join(' ', $argv), ini_get('precision'); exit(3);";
    let project = Project::new(
        "requires",
        &[
            ("main.php", main),
            ("parts/a.php", "<?php echo 'a'; require 'parts/b.php';"),
            ("parts/b.php", "<?php echo 'b';"),
            ("parts/c.php", "c"),
            ("parts/d.php", "d"),
            ("real/e.php", "<?= __FILE__, ' ';"),
            ("library/searched.php", "s"),
            ("later/late.php", "l"),
            ("parts/broken.php", "<?php ("),
        ],
    );
    std::os::unix::fs::symlink("real", project.root.join("project/link")).unwrap();
    assert_eq!(project.build(&["-d", "include_path=.:library", "-d", "precision=5"]), "");
    assert_eq!(project.run(&["-v", "--", "--build"]), (false, "abscdlreal/e.php ./app -v -- --build5".into()));
}

#[test]
fn classes_are_followed_through_composers_rules() {
    let main = r"<?php require 'vendor/composer/loader.php';
        echo helper(), new App\Deep\Child, Mapped::X, Old_Style::$y, call_user_func('App\Called::f');
        $name = 'App\\' . $argv[1]; echo new $name;
        if ($argc > 2) class_exists(App\Mentioned::class);";
    let project = Project::new(
        "composer",
        &[
            ("main.php", main),
            ("helpers.php", "<?php function helper() { return 'h'; }"),
            ("src/Deep/Child.php", r"<?php namespace App\Deep; class Child extends \App\Base {}"),
            ("src/Base.php", "<?php namespace App; class Base { function __toString() { return static::class; } }"),
            ("src/Called.php", "<?php namespace App; class Called { static function f() { return 'f'; } }"),
            ("src/Dynamic.php", "<?php namespace App; class Dynamic extends Base {}"),
            ("src/Mentioned.php", "<?php\n("),
            ("odd.inc", "<?php class Mapped { const X = 'x'; }"),
            ("lib/Old/Style.php", "<?php class Old_Style { static $y = 'y'; }"),
            ("broken.php", "<?php ("),
        ],
    );
    project.write(&AUTOLOADER);
    let remarks = project.build(&[]);
    let lines: Vec<_> = remarks.lines().collect();
    assert!(
        matches!(lines[..], [broken, dynamic] if broken.starts_with("src/Mentioned.php:2: Unclosed")
        && dynamic.starts_with("main.php:3: note: this class is named at run time; --include")),
        "{remarks}"
    );
    assert!(project.run(&["Dynamic"]).1.contains(r#"Class "App\Dynamic" not found"#));
    project.build(&["--include", "src/Dy*.php"]);
    assert_eq!(project.run(&["Dynamic"]), (true, r"hApp\Deep\ChildxyfApp\Dynamic".into()));
    assert!(project.run(&["Dynamic", "more"]).1.contains("Parse error: Unclosed '(' in src/Mentioned.php on line 2"));
}

#[test]
fn bundled_files_can_be_read_and_listed_but_not_written() {
    let main = "<?php $d = __DIR__ . '/data';
        echo json_encode([file_get_contents(\"$d/../data/a.txt\"), file_exists(\"$d/a.txt\"), file_exists(\"$d/b.txt\"),
            is_file(\"$d/a.txt/\"), is_dir(\"$d/sub\"), is_writable(\"$d/a.txt\"), filesize(__FILE__) == strlen(file_get_contents(__FILE__)),
            scandir($d), array_map('basename', glob(\"$d/*\", GLOB_ONLYDIR)), parse_ini_file(\"$d/sub/c.ini\"),
            realpath(\"$d/sub/..\") == $d, fgets(fopen(\"$d/a.txt\", 'r')), @file_put_contents(\"$d/a.txt\", 'x')]);
        $view = $argv[1]; include \"$d/$view\"; file_put_contents('outside.php', '<?= 7;'); include 'outside.php';";
    let files = [("main.php", main), ("data/a.txt", "1\n2"), ("data/sub/c.ini", "k=v"), ("data/v.tpl", "<?= 2 * 3;")];
    let project = Project::new("data", &files);
    assert!(project.build(&["--include", "data/**"]).starts_with("main.php:6: note: this path is made at run time"));
    let expected = r#"["1\n2",true,false,false,true,false,true,[".","..","a.txt","sub","v.tpl"],["sub"],{"k":"v"},true,"1\n",false]67"#;
    assert_eq!(project.run(&["v.tpl"]), (true, expected.into()));
    assert_eq!(project.try_build(&["--include", "*.none"]), (false, "phpr: --include *.none matches no file\n".into()));
}

#[test]
fn what_exists_nowhere_is_reported_and_a_syntax_error_keeps_the_old_executable() {
    let main = "<?php\nrequire 'a.php';\nfunction f() { missing(); }\nif ($argc > 5) { also_missing(); new Absent; }\necho 'old';";
    let other = "<?php\nfunction g() { new Gone; if (!function_exists('maybe')) exit; maybe(); require 'none.php'; }";
    let project = Project::new("errors", &[("main.php", main), ("a.php", other)]);
    assert_eq!(
        project.build(&[]),
        "a.php:2: warning: the class Gone exists nowhere in the program\n\
         a.php:2: warning: the required file none.php exists nowhere\n\
         main.php:3: warning: the function missing() exists nowhere in the program\n"
    );
    project.write(&[("a.php", "<?php\n\necho ;")]);
    let (succeeded, printed) = project.try_build(&[]);
    assert!(!succeeded && printed.contains("a.php:3: syntax error, unexpected token \";\""), "{printed}");
    assert_eq!(project.run(&[]), (true, "old".into()));
    project.write(&[("a.php", "")]);
    assert!(!project.phpr(&["--build", "main.php", "-o", "a.php"]).0);
    assert_eq!(fs::read(project.root.join("project/a.php")).unwrap(), b"");
}

#[test]
fn the_bytes_depend_on_neither_cores_nor_cache_and_a_rebuild_compiles_what_changed() {
    let requires: String = (0..9).map(|number| format!("require '{number}.php';")).collect();
    let project = Project::new("rebuild", &[("main.php", &format!("<?php {requires}"))]);
    (0..9).for_each(|number| {
        project.write(&[(&format!("{number}.php"), "<?php echo (new class { public $a = 1; })->a;")])
    });
    assert!(project.build(&["--verbose", "--jobs", "1"]).contains("10 compiled, 0 reused"));
    project.write(&[("4.php", "four")]);
    let passes = project.build(&["--verbose"]);
    assert!(passes.contains("1 compiled, 9 reused") && passes.contains("1 optimized, 9 reused"), "{passes}");
    let rebuilt = project.executable();
    assert!(project.build(&["--verbose", "--jobs", "4", "--no-cache"]).contains("10 compiled, 0 reused"));
    assert!(project.executable() == rebuilt);
    assert_eq!(project.run(&[]).1, "1111four1111");
}

#[test]
fn a_damaged_or_foreign_image_is_refused() {
    let project = Project::new("damage", &[("main.php", "<?php echo 'fine';")]);
    project.build(&[]);
    let whole = project.executable();
    let start = (whole.len() - 1) & !0xffff;
    let changed = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for (bytes, reason) in [
        (changed(whole.len() - 30), "the image is damaged"),
        (changed(start + 9), "the image has format"),
        (whole[..whole.len() - 1].to_vec(), "the image is cut short"),
        (whole[..start].to_vec(), "the image has been cut off"),
    ] {
        // A child of another test's thread could inherit a descriptor of ours, and keep the file from being run.
        fs::write(project.root.join("bytes"), bytes).unwrap();
        assert!(Command::new("cp").args(["bytes", "app"]).current_dir(&project.root).status().unwrap().success());
        let (succeeded, printed) = project.run(&[]);
        assert!(!succeeded && printed.starts_with(&format!("./app: cannot run: {reason}")), "{printed}");
    }
    fs::remove_file(project.root.join("bytes")).unwrap();
}

#[test]
fn binding_changes_nothing_that_a_program_can_see() {
    let base =
        "<?php namespace N; class Base { const A = 1; private const P = 2; const float F = 3; protected const S = 4; }
        function typed(): int { return 5; } function loose() { return '6'; }";
    let main = r"<?php namespace N; require 'base.php';
        class Child extends Base {
            function all() { return [self::A, parent::A, Base::F, static::S, self::LATER, PHP_INT_SIZE, strlen('ab')]; }
            function hidden() { try { return self::P; } catch (\Error $error) { return $error->getMessage(); } }
            function sure(): int { return typed(); }
            function coerced(): int { return loose(); }
            function widened(): float { return typed(); }
            const LATER = 7;
        }
        class Last extends Child { const S = 8; }
        $o = new Last; var_export([...$o->all(), $o->hidden(), $o->sure(), $o->coerced(), $o->widened()]);";
    let project = Project::new("binding", &[("main.php", main), ("base.php", base)]);
    let passes = project.build(&["--verbose"]);
    assert!(passes.contains("closed") && passes.contains("5 constants inlined, 1 checks dropped"), "{passes}");
    assert_eq!(project.run(&[]), project.phpr(&["main.php"]));

    let shadowing = r"<?php namespace N; eval('namespace N; function strlen() { return 0; } const E_ALL = 1;');
        echo strlen('ab'), E_ALL;";
    project.write(&[("main.php", shadowing)]);
    assert!(project.build(&["--verbose"]).contains("open to other code at eval in main.php"));
    assert_eq!(project.run(&[]).1, "01");
}
