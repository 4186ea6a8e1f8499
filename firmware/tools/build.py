"""Compiling the firmware. The engine does not depend on the project, so Cargo compiles it once."""

import hashlib
import json
import shutil
import subprocess
import sys

from . import toolchain
from .shell import FIRMWARE, TARGET, Failure, locked


def kept(contents, suffix):
    """A file with these contents, whose name and date change only when they do."""
    path = TARGET / "inputs" / (hashlib.sha256(contents).hexdigest()[:16] + suffix)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
    return str(path)


def extension_table(sources):
    """What `project_extensions!` includes."""
    quoted = [json.dumps(str(source), ensure_ascii=False) for source in sources]
    modules = "".join(f"#[path = {path}] mod extension_{index}; " for index, path in enumerate(quoted))
    tables = ", ".join(f"&extension_{index}::EXTENSION" for index in range(len(sources)))
    return f"{{ {modules}&[{tables}] }}".encode()


def cargo(board, features, *command, variables=()):
    """Runs a Cargo command for a board, with its progress and errors on standard error. Gives the program's path."""
    environment = toolchain.environment_with(*board.tools)
    # Flags from the environment would replace those in .cargo/config.toml.
    for name in ("RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "CARGO_INCREMENTAL"):
        environment.pop(name, None)
    environment.update(variables, RUSTC=toolchain.rustc_with_sources(), RUSTC_BOOTSTRAP="1")
    chosen = ",".join(f"phpr-firmware/{feature}" for feature in sorted(features))
    words = ["cargo", command[0], "--target-dir", TARGET, "--message-format=json"]
    words += [*board.target, "-Zbuild-std=core,alloc", "-Zbuild-std-features=compiler-builtins-mem"]
    words += ["--package", board.package, "--features", chosen, *command[1:]]
    program = None
    with subprocess.Popen(words, cwd=FIRMWARE, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as child:
        for message in map(json.loads, child.stdout):
            program = message.get("executable") or program
            # Others have no place in the source: they are about flags, and come again for every crate.
            diagnostic = message.get("message")
            if diagnostic and (diagnostic["spans"] or diagnostic["level"] != "warning"):
                sys.stderr.write(diagnostic["rendered"])
    if child.returncode:
        raise Failure("the firmware did not build")
    return program


def packer():
    """The program that compiles a project, built for this machine."""
    command = ["cargo", "build", "--target-dir", TARGET, "--package", "phpr-pack"]
    if subprocess.run(command, cwd=FIRMWARE, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        raise Failure("the packer did not build")
    return TARGET / "debug/phpr-pack"


def firmware(board, features, extensions, destination, project=None):
    """Builds a board's program, and copies it where another run's build cannot change it."""
    with locked(TARGET):
        variables = {}
        if extensions:
            variables["PHPR_EXTENSIONS"] = kept(extension_table(extensions), ".rs")
        if project:
            variables["PHPR_PROJECT"] = kept(project, ".bin")
        shutil.copyfile(cargo(board, features, "rustc", "--", *board.program_flags, variables=variables), destination)
