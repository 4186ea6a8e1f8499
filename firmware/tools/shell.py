"""Places, locks and child processes."""

import contextlib
import fcntl
import os
import subprocess
import sys
from pathlib import Path

FIRMWARE = Path(__file__).resolve().parent.parent
TARGET = Path(os.environ["CARGO_TARGET_DIR"], "firmware").resolve() if os.environ.get("CARGO_TARGET_DIR") else FIRMWARE / "target"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "phpr-firmware")


class Failure(Exception):
    """Something that the user can mend."""


def say(text):
    print(f"firmware/run: {text}", file=sys.stderr, flush=True)


def call(*command, **options):
    """Gives what the command printed. Standard output is the script's alone, so nothing of a tool's goes there."""
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", **options)
    if done.returncode:
        raise Failure(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}".rstrip())
    return done.stdout


@contextlib.contextmanager
def locked(folder):
    """Keeps other runs out of a folder."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".run-lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
