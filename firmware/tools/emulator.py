"""Running a board under QEMU, from a folder that has its `firmware`, its `project` and perhaps its `card`."""

import ctypes
import fcntl
import hashlib
import os
import signal
import socket
import subprocess
import sys

from . import toolchain
from .shell import TARGET, Failure, say

# As in boards/simulator/src/flash.rs.
BLANK_FLASH = b"\xff" * (128 << 10)
PR_SET_PDEATHSIG = 1


def attach_flash(project, options, link):
    """Gives the open file, whose lock keeps other boards from it."""
    folder = hashlib.sha256(os.fsencode(project.root)).hexdigest()[:16]
    path = (options.flash or TARGET / "flash" / f"{options.board}-{folder}.bin").resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    file = open(path, "r+b", buffering=0)
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        if options.flash:
            raise Failure(f"another board is using {path}") from None
        say("another run has this folder's flash, so this one gets a blank flash that is not kept")
        link.write_bytes(BLANK_FLASH)
        return file
    size = path.stat().st_size
    if size not in (0, len(BLANK_FLASH)):
        raise Failure(f"{path} is not a flash file: it has {size} bytes, not {len(BLANK_FLASH)}")
    if size == 0 or options.erase:
        file.write(BLANK_FLASH)
    link.symlink_to(path)
    return file


def free_port(wanted):
    with socket.create_server(("127.0.0.1", wanted)) as probe:
        return probe.getsockname()[1]


def end_with_parent():
    """A script may loop for ever, so QEMU must not outlive a `firmware/run` that is killed."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def run(board, project, options, folder):
    """Gives the script's exit status."""
    command = [*board.qemu, "-m", "64M", "-nodefaults", "-display", "none", "-semihosting", "-kernel", "firmware"]
    command += ["-device", f"loader,file=project,addr={board.project_address:#x},force-raw=on"]
    if options.card:
        command += ["-drive", "file=card,format=raw,if=none,readonly=on,id=card", "-device", "virtio-blk-device,drive=card"]
    if options.serve is not None:
        port = free_port(options.serve)
        # The board's network ends at QEMU: only this port leads in, and nothing leads out.
        command += ["-netdev", f"user,id=net,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{port}-:80"]
        command += ["-device", "virtio-net-device,netdev=net"]
        say(f"serving http://127.0.0.1:{port}/")
    environment = toolchain.environment_with(board.qemu[0])
    with attach_flash(project, options, folder / "flash"):
        qemu = subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, preexec_fn=end_with_parent)
    return qemu.returncode if qemu.returncode >= 0 else 128 - qemu.returncode
