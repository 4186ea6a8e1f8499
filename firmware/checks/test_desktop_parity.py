"""Scripts print on a board what they print on the desktop."""

import os
import re
import unittest
from concurrent.futures import ThreadPoolExecutor

from harness import REPOSITORY, run

LANGUAGE_AREAS = "access arrays classes closures collector generators hash jit json math objects operators random reflection runtime spl strings syntax variables"
BENCHMARK_SCALE = "0.01"
# The error of a script that wants an extension that boards are built without.
MISSING = re.compile(r'undefined function \S+\(\)|(?:Class|Interface) "[^"]+" not found|Undefined constant "[^"]+"')
# What each script needs that a board lacks, where its output does not show that as MISSING does.
UNFIT = {
    "hash/algorithms": "rare-digests",
    "hash/contexts": "rare-digests",
    "hash/passwords": "crypt() and passwords",
    "jit/deep_calls": "100,000 frames, which are more than the heap",
    "reflection/builtins": "bcmath and dates",
    "strings/arguments": "pcre",
    "strings/less_common": "crypt()",
    "strings/small_extensions": "bcmath",
}
# QEMU takes long over the rest, so they run only if PHPR_ALL_WORKLOADS is set.
QUICK_WORKLOADS = {"event_dispatch", "exceptions", "generators", "json_parser", "pipelines", "sales_report"}


class Parity:
    def compare(self, cases, least, *words):
        """`cases` are scripts and the files of what they print. At least `least` must be able to run."""

        def outcome(case):
            script, expected = case[0], case[1].read_bytes().decode(errors="surrogateescape").replace("\r\n", "\n").replace("\r", "\n")
            done = run(self.board, script, *words)
            printed = done.stdout.replace(f"{script.parent}/", "")
            if set(MISSING.findall(printed)) - set(MISSING.findall(expected)):
                return None
            if printed == expected and done.returncode != 101:
                return ""
            lines = zip(printed.splitlines() + ["(the end)"], expected.splitlines() + ["(the end)"])
            first = next((pair for pair in lines if pair[0] != pair[1]), ("", ""))
            return f"{script}\n  printed:  {first[0][:200]!r}\n  expected: {first[1][:200]!r}\n  {done.stderr[-200:]}"

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = [result for result in pool.map(outcome, cases) if result is not None]
        if faults := list(filter(None, outcomes)):
            self.fail("\n" + "\n".join(faults))
        print(f"({len(outcomes)} of {len(cases)} can run) ", end="", flush=True)
        self.assertGreaterEqual(len(outcomes), least)

    def test_language(self):
        outputs = [path for area in LANGUAGE_AREAS.split() for path in sorted((REPOSITORY / "tests/php" / area).glob("*.out"))]
        fitting = [path for path in outputs if f"{path.parent.name}/{path.stem}" not in UNFIT]
        self.compare([(path.with_suffix(".php"), path) for path in fitting], 50, "--source")

    def test_benchmarks(self):
        scripts = sorted((REPOSITORY / "bench-suite/workloads").glob("*.php"))
        scripts = [script for script in scripts if os.environ.get("PHPR_ALL_WORKLOADS") or script.stem in QUICK_WORKLOADS]
        cases = [(script, REPOSITORY / "bench-suite/expected" / f"{script.stem}.out") for script in scripts]
        self.compare(cases, len(QUICK_WORKLOADS), "--", BENCHMARK_SCALE)

    def test_hot_loops(self):
        scripts = sorted((REPOSITORY.parent / "shared/hot-loops").resolve().glob("*.php"))
        if not scripts:
            self.skipTest("there is no ../shared")
        self.compare([(script, script.with_suffix(".out")) for script in scripts], len(scripts))


class Riscv(Parity, unittest.TestCase):
    board = "riscv"


class Xtensa(Parity, unittest.TestCase):
    board = "xtensa"
