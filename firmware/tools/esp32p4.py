"""The ESP32-P4's application image."""

import shutil

from . import build, toolchain
from .shell import TARGET, call, say


def write_image(board, features, project, image, scratch):
    packed = (scratch / "project").read_bytes()
    image = image or TARGET / "esp32p4.bin"
    build.firmware(board, features, project.extensions, scratch / "firmware", packed)
    command = ["--chip", "esp32p4", "elf2image", "--flash-size", "16MB", "--output", scratch / "image", scratch / "firmware"]
    call(*toolchain.esptool(), *command)
    shutil.copyfile(scratch / "image", image)
    shutil.copyfile(scratch / "firmware", image.with_name(image.stem + ".elf"))
    say(f"wrote {image}: {image.stat().st_size} bytes, of which the project is {len(packed)}")
    return 0
