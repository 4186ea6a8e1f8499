"""A `.env` file means the same however it was saved."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from tools import dotenv
from tools.shell import Failure

TEXT = "# note\nA=On # note\nexport B = \"two words\"\n\nC='café'"


def parse(data):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(data)
        return dotenv.parse(Path(file.name))


class Dotenv(unittest.TestCase):
    def test_dotenv_spellings(self):
        for text in [TEXT, TEXT + "\n", "\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.replace("\n", "\r")]:
            self.assertEqual(parse(text.encode()), {b"A": b"On", b"B": b"two words", b"C": "café".encode()}, repr(text))

    def test_dotenv_mistakes(self):
        self.assertRaisesRegex(Failure, ":2: expected NAME=value", parse, b"A=1\r\nB='open\r\n")
        self.assertRaisesRegex(Failure, "UTF-16", parse, TEXT.encode("utf-16"))
