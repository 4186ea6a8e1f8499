"""What only a board does: the loop, its extensions, its files and its limits."""

import re

from harness import CHECKS, BoardCase, run

FATAL = 255


class EveryBoard:
    def test_output_log_and_status_are_kept_apart(self):
        done = self.run_code("echo 'out ', $argv[1]; error_log('logged'); fprintf(STDERR, '%03d', 7); exit(42);", "--", "word")
        self.assert_prints(done, "out word", 42)
        self.assertTrue(done.stderr.endswith("logged\n007"), done.stderr)

    def test_the_loop_outlives_exceptions_and_ends_like_a_request(self):
        code = """register_shutdown_function(fn() => print 'end');
            function setup() { echo 'setup '; throw new LogicException('early'); }
            function loop(int $tick) { if ($tick == 1) throw new RuntimeException('odd'); echo "$tick "; }"""
        done = self.run_code(code, "--ticks", 4)
        self.assert_prints(done, "setup 0 2 3 end")
        self.assertRegex(done.stderr, r"(?s)Uncaught LogicException: early.*Uncaught RuntimeException: odd")
        self.assert_prints(self.run_code("function loop($tick) { echo $tick; $tick < 2 or exit(5); }"), "012", 5)
        self.assert_prints(self.run_code("function loop() { echo 'never'; } exit(0);"), "")

    def test_garbage_cycles_leave_the_heap_flat(self):
        code = """function loop(int $tick) {
            $node = new stdClass; $node->self = $node; $node->text = str_repeat('x', $tick % 200);
            if ($tick == 255 || $tick == 256) echo gc_status()['runs'];
        }"""
        peaks = []
        for ticks in (2000, 100000):
            done = self.run_code(code, "--ticks", ticks, "--stats")
            self.assert_prints(done, "01")
            peaks.append(int(re.search(r"heap: (\d+)", done.stderr)[1]))
        self.assertLessEqual(peaks[1], peaks[0] + (8 << 10))

    def test_extensions(self):
        done = self.boot(CHECKS / "scripts/extensions.php")
        self.assert_prints(done, "ok\n")
        self.assertEqual(re.findall(r"gpio .*", done.stderr), ["gpio 2: output", "gpio 2: high", "gpio 2: low", "gpio 2: input"])

    def test_the_store_survives_a_restart_and_mem_does_not(self):
        code = "echo $n = store_get('n', '0'), mem_get('n', '-'); store_set('n', $n + 1); mem_set('n', $n);"
        printed = [self.run_code(code, *words).stdout for words in ((), (), (), ("--erase",))]
        self.assertEqual(printed, ["0-", "1-", "2-", "0-"])

    def test_running_out_of_memory_is_a_php_error(self):
        hogs = ["for ($a = []; ; $a[] = 1);", "for ($s = 'x'; ; $s .= $s);", "for ($l = null; ; $l = [$l]);"]
        hogs += ["ini_set('memory_limit', '-1'); for ($q = new SplQueue; ; $q[] = 1);", "str_pad('', 1 << 32 | 9);"]
        for code in hogs:
            with self.subTest(code):
                done = self.run_code("register_shutdown_function(fn() => print 'bye'); " + code)
                self.assertRegex(done.stdout, r"(?s)^\nFatal error: (Allowed memory size|Out of memory|Possible integer overflow).* on line 1\n.*bye$")
                self.assertEqual(done.returncode, FATAL)

    def test_running_out_of_stack_is_a_php_error(self):
        done = self.boot(CHECKS / "scripts/depth.php", "--stats")
        self.assertRegex(done.stdout, r"^ok\n\nFatal error: Maximum call stack size")
        used, size = map(int, re.search(r"stack: (\d+) of (\d+)", done.stderr).groups())
        self.assertEqual(size, 64 << 10)
        self.assertLess(used, size - 1024)

    def test_a_script_starts_in_a_small_heap(self):
        self.assert_prints(self.run_code("echo json_encode(new ArrayObject([strrev('ab')]));", "--heap", "128K"), '{"0":"ba"}')


class Riscv(EveryBoard, BoardCase):
    board = "riscv"

    def test_a_project_has_its_files_its_environment_and_its_extensions(self):
        done = self.boot(CHECKS / "projects/sensor", "--card", CHECKS / "card")
        self.assert_prints(done, "ok\n")

    def test_a_time_limit_stops_a_script(self):
        done = self.run_code("set_time_limit(1); for (;;);")
        self.assertIn("Maximum execution time of 1 second exceeded", done.stdout)

    def test_a_syntax_error_is_reported_when_its_file_is_run(self):
        done = self.run_code("echo 1 +;")
        self.assert_prints(done, f'\nParse error: syntax error, unexpected token ";" in {self.folder}/main.php on line 1\n', FATAL)


class Xtensa(EveryBoard, BoardCase):
    board = "xtensa"

    def test_asking_for_a_card_does_not_compile(self):
        done = self.run_code("", "--card", CHECKS / "card")
        self.assertIn("error[E0277]: the board `Simulator<Xtensa>` has no slot for a card", done.stderr)


class Esp32P4(BoardCase):
    def test_the_image_is_under_two_megabytes(self):
        image = self.folder / "app.bin"
        done = run("esp32p4", CHECKS.parent / "examples/blink", "-o", image)
        self.assertEqual(done.returncode, 0, done.stderr)
        print(f"({image.stat().st_size} bytes) ", end="", flush=True)
        self.assertIn(b"Boot number", image.read_bytes())
        self.assertLess(image.stat().st_size, 2 << 20)
