"""Making a card: one FAT32 partition with a folder's files."""

import struct

from . import toolchain
from .shell import Failure, call

BLOCK = 512
FIRST_BLOCK = 2048
# FAT32 needs 65,525 clusters.
SMALLEST = 64 << 20
FAT32_WITH_LBA = 0x0C


def card_image(source, image):
    if source.is_file():
        return image.symlink_to(source.resolve())
    if not source.is_dir():
        raise Failure(f"there is no folder or image at {source}")
    blocks = (SMALLEST + sum(path.lstat().st_size * 9 // 8 + 8192 for path in source.rglob("*"))) // BLOCK
    with open(image, "wb") as file:
        file.seek(446)
        file.write(struct.pack("<4xB3xII48x", FAT32_WITH_LBA, FIRST_BLOCK, blocks) + b"\x55\xaa")
        file.truncate((FIRST_BLOCK + blocks) * BLOCK)
    environment = dict(toolchain.environment_with("mformat"), MTOOLS_SKIP_CHECK="1", LC_ALL="C.UTF-8")
    partition = f"{image}@@{FIRST_BLOCK * BLOCK}"
    call("mformat", "-i", partition, "-F", "-T", str(blocks), "-h", "1", "-s", "1", "::", env=environment)
    if entries := sorted(source.resolve().iterdir()):
        call("mcopy", "-i", partition, "-s", "-Q", "-D", "s", *entries, "::", env=environment)
