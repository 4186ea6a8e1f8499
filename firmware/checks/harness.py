"""What the checks share. They use `firmware/run` as a person would."""

import subprocess
import tempfile
import unittest
from pathlib import Path

CHECKS = Path(__file__).resolve().parent
REPOSITORY = CHECKS.parent.parent
RUN = CHECKS.parent / "run"
# Long enough for a build from nothing.
TIMEOUT = 1800


def run(board, target, *words):
    command = [RUN, board, target, *map(str, words)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="surrogateescape", timeout=TIMEOUT)


class BoardCase(unittest.TestCase):
    board = None
    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def boot(self, target, *words):
        return run(self.board, target, "--flash", self.folder / "flash", *words)

    def run_code(self, code, *words):
        script = self.folder / "main.php"
        script.write_text("<?php " + code)
        return self.boot(script, *words)

    def assert_prints(self, done, expected, status=0):
        self.assertEqual((done.stdout, done.returncode), (expected, status), done.stderr[-2000:])
