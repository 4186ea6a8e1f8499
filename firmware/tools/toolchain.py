"""Fetching what a build needs into the user's cache. Nothing is installed in the system."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from .shell import CACHE, FIRMWARE, Failure, call, locked, say

PACKAGE_OF = {
    "qemu-system-riscv32": "qemu-system-misc",
    "qemu-system-xtensa": "qemu-system-misc",
    "xtensa-lx106-elf-as": "binutils-xtensa-lx106",
    "mformat": "mtools",
}


def unpack_debian_package(package, root):
    """With whichever of its dependencies the system lacks."""
    say(f"fetching {package}")
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        scratch = Path(scratch)

        def download(*apt):
            plan = call(*apt, "--simulate", "--no-install-recommends", "install", package)
            call(*apt, "download", *{package, *re.findall(r"^Inst (\S+)", plan, re.MULTILINE)}, cwd=scratch)

        try:
            download("apt-get")
        except Failure:
            # The system's lists are missing or old. Lists of our own need no privilege.
            (scratch / "lists/partial").mkdir(parents=True)
            apt = ("apt-get", "-o", f"Dir::State::Lists={scratch}/lists", "-o", f"Dir::Cache={scratch}")
            call(*apt, "update")
            download(*apt)
        for archive in scratch.glob("*.deb"):
            call("dpkg", "--extract", archive, scratch / "root")
        (scratch / "root").rename(root)


def environment_with(*programs):
    """An environment in which these programs are on the path."""
    environment = dict(os.environ)

    def prepend(name, folders):
        environment[name] = os.pathsep.join([*map(str, folders), *filter(None, [environment.get(name)])])

    for program in programs:
        if shutil.which(program):
            continue
        package = PACKAGE_OF[program]
        root = CACHE / package
        with locked(CACHE):
            if not root.exists():
                if not shutil.which("apt-get"):
                    raise Failure(f"{program} is not on the path; Debian has it in {package}")
                unpack_debian_package(package, root)
        prepend("PATH", [root / "usr/bin"])
        prepend("LD_LIBRARY_PATH", [*root.glob("usr/lib/*-linux-gnu"), *root.glob("lib/*-linux-gnu")])
    return environment


def rustc_with_sources():
    """A rustc whose sysroot has the source of `core` and `alloc`, since they are built for each target."""
    sysroot = Path(call("rustc", "--print", "sysroot", cwd=FIRMWARE).strip())
    if (sysroot / "lib/rustlib/src").is_dir():
        return "rustc"
    if not shutil.which("micromamba"):
        say("fetching rust-src")
        call("rustup", "component", "add", "rust-src", cwd=FIRMWARE)
        return "rustc"
    version = call("rustc", "--version", cwd=FIRMWARE).split()[1]
    root = CACHE / f"sysroot-{version}"
    wrapper = root / "rustc"
    with locked(CACHE):
        if not wrapper.exists():
            say("fetching rust-src")
            shutil.rmtree(root, ignore_errors=True)
            call("micromamba", "create", "-y", "-p", root, "-c", "conda-forge", "--no-deps", f"rust-src={version}")
            host = Path("lib/rustlib", call("rustc", "--print", "host-tuple").strip())
            (root / host).symlink_to(sysroot / host)
            wrapper.write_text('#!/bin/sh\nexec rustc --sysroot "$(dirname "$0")" "$@"\n')
            wrapper.chmod(0o755)
    return str(wrapper)


def esptool():
    """The command for Espressif's image tool."""
    if shutil.which("esptool"):
        return ["esptool"]
    root = CACHE / "esptool"
    with locked(CACHE):
        if not (root / "bin/esptool").exists():
            say("fetching esptool")
            call(sys.executable, "-m", "venv", root)
            call(root / "bin/pip", "install", "esptool>=5,<6")
    return [root / "bin/esptool"]
