//! The API as a host uses it. These are promises: add to them, and change none.

use std::cell::RefCell;
use std::rc::Rc;

use phpr_embed::{Builder, Engine, Error, System, Value};

mod doubling {
    use phpr_embed::extension::*;

    pub static EXTENSION: Extension = Extension { name: "doubling", functions: functions![twice], ..Extension::EMPTY };

    #[php_function]
    fn twice(number: i64) -> i64 {
        2 * number
    }
}

#[derive(Clone, Default)]
struct Printed(Rc<RefCell<Vec<u8>>>);

impl Printed {
    fn sink(&self) -> impl FnMut(&[u8]) + use<> {
        let bytes = self.0.clone();
        move |more| bytes.borrow_mut().extend(more)
    }

    fn take(&self) -> String {
        String::from_utf8(self.0.take()).unwrap()
    }
}

fn start(builder: Builder) -> (Engine, Printed) {
    let printed = Printed::default();
    (builder.output(printed.sink()).start().unwrap(), printed)
}

/// One file, `/main.php`.
struct OneFile(&'static str);

impl System for OneFile {
    fn real_path(&mut self, path: &[u8]) -> Option<Vec<u8>> {
        path.ends_with(b"main.php").then(|| b"/main.php".into())
    }

    fn read_file(&mut self, path: &[u8]) -> Result<Vec<u8>, String> {
        if path == b"/main.php" { Ok(self.0.into()) } else { Err("Not here".into()) }
    }
}

#[test]
fn requests_start_from_the_builders_choices_and_share_nothing() {
    let builder = Engine::builder().ini("precision", "3").env("SITE", "lab").extension(&doubling::EXTENSION);
    let (mut engine, printed) = start(builder);
    for _ in 0..3 {
        let mut request = engine.command(&["tool", "-x"]);
        assert!(!request.has_function("own"));
        let code =
            "function own() {} class Own {} echo 2 / 3, getenv('SITE'), $_ENV['SITE'], $argv[1], twice(4), PHP_SAPI,
            spl_object_id(new Own), $left ?? '.'; $left = new Own; ini_set('precision', '9'); putenv('SITE=changed');";
        request.eval(code).unwrap();
        assert!(request.has_function("own"));
        assert_eq!(request.finish(), 0);
        assert_eq!(printed.take(), "0.667lablab-x8embed1.");
    }
}

#[test]
fn values_go_both_ways() {
    let (mut engine, _) = start(Engine::builder());
    let mut request = engine.request();
    let entries = [("7".into(), 1.5.into()), (Value::Null, Value::Null), ("k".into(), b"\xff"[..].into())];
    let array = request.array(entries).unwrap();
    let Value::Array(reversed) = request.call("array_reverse", &[array, true.into()]).unwrap() else { panic!() };
    assert_eq!(reversed.entries(), [("k".into(), vec![0xff].into()), (8.into(), Value::Null), (7.into(), 1.5.into())]);
    assert!(matches!(request.array([(true.into(), 1.into())]), Err(Error::Misuse(_))));

    let adder = request.eval("return fn($n) => $n + 1;").unwrap();
    assert_eq!(request.call(adder, &[41.into()]).unwrap(), Value::Int(42));
    let list = request.eval("return new ArrayObject([1, 2]);").unwrap();
    let count = request.array([(Value::Null, list), (Value::Null, "count".into())]).unwrap();
    assert_eq!(request.call(count, &[]).unwrap(), Value::Int(2));
}

#[test]
fn a_handle_keeps_its_object_and_expires_with_the_request() {
    let (mut engine, printed) = start(Engine::builder());
    let mut request = engine.request();
    let kept = request.eval("class Noisy { function __destruct() { echo 'gone '; } } return new Noisy;").unwrap();
    let dropped = request.eval("return new Noisy;").unwrap();
    request.eval("echo 'both ';").unwrap();
    drop(dropped);
    request.eval("echo 'one ';").unwrap();
    drop(request);
    assert_eq!(printed.take(), "both gone one gone ");
    let Value::Object(object) = kept.clone() else { panic!() };
    assert_eq!(object.class_name(), None);
    assert!(matches!(engine.request().call("var_dump", &[kept]), Err(Error::Misuse(_))));
}

#[test]
fn an_exception_reaches_the_host_and_the_request_goes_on() {
    let (mut engine, printed) = start(Engine::builder());
    let mut request = engine.request();
    let Err(Error::Exception(thrown)) = request.call("intdiv", &[1.into(), 0.into()]) else { panic!() };
    assert_eq!(thrown.object.class_name().as_deref(), Some("DivisionByZeroError"));
    assert!(thrown.description.starts_with("DivisionByZeroError: Division by zero"));
    assert!(matches!(request.call("no_such_function", &[]), Err(Error::Exception(_))));
    assert!(matches!(request.eval("this is not PHP"), Err(Error::Exception(_))));
    request.eval("$a = new stdClass; $a->self = $a; unset($a);").unwrap();
    assert_eq!(request.collect_cycles().unwrap(), 1);
    assert_eq!((request.finish(), printed.take()), (0, String::new()));
}

#[test]
fn exit_and_fatal_errors_end_only_their_request() {
    let log = Printed::default();
    let builder = Engine::builder().ini("display_errors", "0").ini("log_errors", "1").ini("memory_limit", "4M");
    let (mut engine, printed) = start(builder.log(log.sink()).ini("max_execution_time", "1"));
    let endings = [
        ("exit(3);", 3, ""),
        ("for ($a = []; ; $a[] = 1);", 255, "Allowed memory size"),
        ("for (;;);", 255, "Maximum execution time"),
    ];
    for (code, status, complaint) in endings {
        let mut request = engine.request();
        request.eval("register_shutdown_function(fn() => print 'bye');").unwrap();
        assert!(matches!(request.eval(code), Err(Error::Ended)));
        assert!(matches!(request.eval("echo 'more';"), Err(Error::Ended)));
        assert_eq!((request.finish(), printed.take().as_str()), (status, "bye"));
        assert!(log.take().contains(complaint));
    }
}

#[test]
fn a_main_script_comes_from_the_system() {
    let source = "<?php echo __FILE__, function_exists('set_time_limit') ? '' : ' untimed'; throw new Error('late');";
    let (mut engine, printed) = start(Engine::builder().system(OneFile(source)));
    let mut request = engine.request();
    assert_eq!(
        request.run_file("other.php").unwrap_err().to_string(),
        "Could not open input file: other.php: Not here"
    );
    assert!(matches!(request.run_file("main.php"), Err(Error::Ended)));
    assert_eq!(request.finish(), 255);
    assert!(printed.take().starts_with("/main.php untimed\nFatal error: Uncaught Error: late in /main.php:1"));
}

#[test]
fn the_native_stack_is_never_overrun() {
    let run = || {
        let (mut engine, _) = start(Engine::builder().native_stack(900 << 10));
        let mut request = engine.request();
        let nested = |open: &str, close: &str| format!("{}1{};", open.repeat(1150), close.repeat(1150));
        let recursion = "function f() { array_map('f', [1]); } f();".into();
        for code in [recursion, nested("abs(", ")"), nested("function () { return ", "; }"), nested("[", "]")] {
            let Err(Error::Exception(thrown)) = request.eval(code) else { panic!() };
            assert!(thrown.description.contains("Maximum"), "{}", thrown.description);
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_start_that_cannot_work_says_why() {
    let complaint = |builder: Builder| builder.start().err().unwrap().to_string();
    assert_eq!(complaint(Engine::builder().ini("precision", "-2")), "precision cannot be \"-2\"");
    let twice = Engine::builder().extension(&doubling::EXTENSION).extension(&doubling::EXTENSION);
    assert_eq!(complaint(twice), "the extension doubling declares twice again");
    let _running = Engine::builder().start().unwrap();
    assert_eq!(complaint(Engine::builder()), "another engine is running");
}
