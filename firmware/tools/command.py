"""The command line of `firmware/run`."""

import argparse
import os
import re
import signal
import sys
import tempfile
from pathlib import Path

from . import build, emulator, esp32p4
from .boards import BOARDS
from .card import card_image
from .project import Project
from .shell import Failure

USAGE_ERROR = 2
# Its sixteenth must hold the connections.
SMALLEST_SERVER_HEAP = 5 << 20
HEAPS = range(64 << 10, (8 << 20) + 1)


def count(text):
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a count")
    return int(text)


def heap_size(text):
    parts = re.fullmatch(r"([0-9]+)([KM]?)", text.upper())
    size = parts and int(parts[1]) << {"": 0, "K": 10, "M": 20}[parts[2]]
    if size not in HEAPS:
        raise argparse.ArgumentTypeError(f"{text!r} is not a size from 64K to 8M")
    return size


def port(text):
    if count(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port")
    return int(text)


def setting(text):
    name, equals, value = os.fsencode(text).partition(b"=")
    return name, value if equals else b"1"


def parser():
    result = argparse.ArgumentParser(
        prog="firmware/run",
        description="Builds the firmware, and runs a script on it under QEMU. For esp32p4 it writes a flash image.",
        epilog="Words after -- are the script's arguments.",
        allow_abbrev=False,
    )
    add = result.add_argument
    add("board", choices=BOARDS)
    add("project", metavar="SCRIPT_OR_PROJECT", type=Path, help="a PHP file, or a folder with index.php")
    add("--ticks", type=count, metavar="N", help="stop after N calls of loop(), or N requests")
    add("-d", dest="settings", type=setting, action="append", default=[], metavar="NAME=VALUE", help="set an ini value")
    add("--serve", type=port, metavar="PORT", help="be a web server at this port of 127.0.0.1; 0 takes any")
    add("--card", type=Path, metavar="FOLDER_OR_IMAGE", help="insert a FAT card")
    add("--flash", type=Path, metavar="FILE", help="where the store is kept (default: a file for each folder)")
    add("--erase", action="store_true", help="start with an empty store")
    add("--source", action="store_true", help="leave the compiling to the board")
    add("--heap", type=heap_size, metavar="SIZE", help="use less than the whole heap, such as 256K")
    add("--stats", action="store_true", help="log the most heap and stack that were used")
    add("--features", action="append", default=[], metavar="LIST", help="Cargo features of phpr-firmware to add")
    add("--no-default-features", action="store_true", help="leave out the default extensions")
    add("-o", "--output", type=Path, metavar="FILE", help="for esp32p4: where the image goes")
    return result


def features_of(options, board):
    features = {name for names in options.features for name in re.split("[, ]+", names) if name}
    if not options.no_default_features:
        features.add("default")
    asked = {"card": options.card, "network": options.serve}
    # What a board has is always built in, so that using it costs no second build.
    return features | set(board.hardware) | {name for name, option in asked.items() if option is not None}


def perform(options, arguments, scratch):
    if options.serve is not None and options.heap and options.heap < SMALLEST_SERVER_HEAP:
        raise Failure(f"a web server needs a heap of {SMALLEST_SERVER_HEAP >> 20}M")
    board, project = BOARDS[options.board], Project(options.project, options.serve is not None)
    features = features_of(options, board)
    project.write_image(options, arguments, bool(board.qemu), scratch / "project")
    if not board.qemu:
        return esp32p4.write_image(board, features, project, options.output, scratch)
    build.firmware(board, features, project.extensions, scratch / "firmware")
    if options.card:
        card_image(options.card, scratch / "card")
    return emulator.run(board, project, options, scratch)


def main():
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    options = parser().parse_args(words[:end])
    # As an exception, so that QEMU is ended too.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        with tempfile.TemporaryDirectory(prefix="phpr-firmware-") as scratch:
            return perform(options, words[end + 1 :], Path(scratch))
    except (Failure, OSError) as failure:
        print(f"firmware/run: {failure}", file=sys.stderr)
        return USAGE_ERROR
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
