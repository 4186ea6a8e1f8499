"""Reading `.env` files: NAME=value lines, with comments, quotes and an optional `export`."""

import re

from .shell import Failure

ENTRY = re.compile(
    rb"""[ \t]* (?: (?:export[ \t]+)? (?P<name>[A-Za-z_][\w.]*) [ \t]*=
            (?: [ \t]*"(?P<escaped>(?:\\.|[^"\\])*)" | [ \t]*'(?P<literal>[^']*)' | (?![ \t]*["'])(?P<bare>[^\n]*?) )
        )? [ \t]* (?:(?<!\S)\#[^\n]*)? (?:\n|\Z)""",
    re.VERBOSE | re.DOTALL,
)
ESCAPES = {b"n": b"\n", b"r": b"\r", b"t": b"\t", b'"': b'"', b"\\": b"\\", b"$": b"$"}


def parse(path):
    text = path.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if text.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise Failure(f"{path}:1: the file is in UTF-16; save it as UTF-8")
    variables, at = {}, 0
    while at < len(text):
        entry = ENTRY.match(text, at)
        if not entry:
            line = text.count(b"\n", 0, at) + 1
            raise Failure(f"{path}:{line}: expected NAME=value")
        at = entry.end()
        if entry["escaped"] is not None:
            variables[entry["name"]] = re.sub(rb"\\(.)", lambda pair: ESCAPES.get(pair[1], pair[0]), entry["escaped"])
        elif entry["name"]:
            variables[entry["name"]] = entry["literal"] or (entry["bare"] or b"").strip()
    return variables
