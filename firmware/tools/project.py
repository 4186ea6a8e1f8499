"""Choosing a project's files, and making its image."""

import enum
import os
import re
import struct
import time
from pathlib import Path

from . import build, dotenv
from .shell import Failure, call

LARGEST = 32 << 20
# A constant path that is included, or that starts from __DIR__.
NAMED_FILE = re.compile(rb"""(?:\b(?:include|require)(?:_once)?[\s(]*['"]|\b__DIR__\s*\.\s*['"]/)([^'"\0]+)['"]""", re.I)


class Kind(enum.Enum):
    """As pack/src/main.rs knows them."""

    SCRIPT = b"script"
    FILE = b"file"
    NOTE = b"note"


def as_list(words):
    return b"".join(struct.pack("<I", len(word)) + word for word in words)


def files_under(folder):
    """All but the hidden ones, which hold secrets and history."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        is_loop = any(real == above.resolve() for above in Path(parent).parents)
        folders[:] = [] if is_loop else sorted(name for name in folders if not name.startswith("."))
        paths = [Path(parent, name) for name in sorted(names) if not is_loop and not name.startswith(".")]
        yield from filter(Path.is_file, paths)


def files_named_by(script):
    """A script, and the files that it names by a constant path."""
    found = [script]
    for file in found:
        for name in NAMED_FILE.findall(file.read_bytes()):
            path = Path(os.path.normpath(file.parent / os.fsdecode(name)))
            if path not in found and os.path.isfile(path):
                found.append(path)
    return found


class Project:
    def __init__(self, path, is_site):
        self.extensions = []
        if path.is_dir():
            self.root = path.resolve()
            self.script = self.root / "index.php"
            if is_site and (self.root / "public/index.php").is_file():
                self.script = self.root / "public/index.php"
            sources = self.root / "extensions"
            self.extensions = sorted([*sources.glob("*.rs"), *sources.glob("*/mod.rs")])
            self.files = [file for file in files_under(self.root) if not (sources in file.parents and file.suffix == ".rs")]
        elif path.is_file():
            self.script = path.resolve()
            self.root = self.script.parent
            self.files = files_named_by(self.script)
        else:
            raise Failure(f"there is no script or project at {path}")

    def entries(self, options, arguments, is_simulated):
        """The files by path and the notes by name, as runtime/src/project.rs reads them."""
        # Under QEMU files keep their paths, so that messages lead to them.
        base = Path("/") if is_simulated else Path(os.path.commonpath([self.root, *self.files]))

        def on_board(path):
            return os.fsencode(Path("/", path.relative_to(base)))

        if self.script not in self.files and not options.card:
            raise Failure(f"{self.root} has no index.php")
        if sum(file.stat().st_size for file in self.files) > LARGEST:
            raise Failure(f"the project is larger than {LARGEST >> 20} MB; put some of it on a card")
        for file in self.files:
            is_code = file == self.script or file.suffix in (".php", ".inc", ".phtml")
            yield Kind.SCRIPT if is_code and not options.source else Kind.FILE, on_board(file), file.read_bytes()
        environment = dotenv.parse(self.root / ".env") if (self.root / ".env").is_file() else {}
        notes = {
            "root": on_board(self.root).rstrip(b"/"),
            "script": on_board(self.script),
            "arguments": as_list([on_board(self.script), *map(os.fsencode, arguments)]),
            "environment": as_list(word for pair in environment.items() for word in pair),
            "settings": as_list(word for pair in options.settings for word in pair),
            "serve": b"" if options.serve is not None else None,
            "init": on_board(self.root / "init.php") if self.root / "init.php" in self.files else None,
            "ticks": options.ticks,
            "heap": options.heap,
            "stats": b"" if options.stats else None,
            "time": time.time_ns() // 1000 if is_simulated else None,
        }
        for name, value in notes.items():
            if value is not None:
                yield Kind.NOTE, name.encode(), value if isinstance(value, bytes) else b"%d" % value

    def write_image(self, options, arguments, is_simulated, image):
        entries = self.entries(options, arguments, is_simulated)
        listing = image.with_suffix(".entries")
        listing.write_bytes(as_list(part for kind, name, data in entries for part in (kind.value, name, data)))
        short_tags = dict(options.settings).get(b"short_open_tag", b"1").lower() in (b"1", b"on", b"yes", b"true")
        call(build.packer(), listing, image, *([] if short_tags else ["--no-short-tags"]))
        if image.stat().st_size > LARGEST:
            raise Failure(f"the compiled project is larger than {LARGEST >> 20} MB; put some of it on a card")
