"""How each board is built and run."""

from dataclasses import dataclass

RISCV = ("--release", "--target", "riscv32imafc-unknown-none-elf")
XTENSA = ("--profile=xtensa", "--target", "boards/qemu-xtensa/xtensa-lx7-none-elf.json", "-Zjson-target-spec")


@dataclass(frozen=True)
class Board:
    package: str
    target: tuple
    # The features of phpr-firmware that it has the hardware for.
    hardware: tuple = ()
    # Programs that its build needs.
    tools: tuple = ()
    # For rustc, on the board's own crate alone.
    program_flags: tuple = ()
    qemu: tuple = ()
    # As in its linker script.
    project_address: int = 0


BOARDS = {
    "riscv": Board(
        "phpr-qemu-riscv",
        RISCV,
        hardware=("card", "network"),
        qemu=("qemu-system-riscv32", "-M", "virt", "-cpu", "rv32,d=false", "-bios", "none"),
        project_address=0x8200_0000,
    ),
    "xtensa": Board(
        "phpr-qemu-xtensa",
        XTENSA,
        tools=("xtensa-lx106-elf-as",),
        qemu=("qemu-system-xtensa", "-M", "sim", "-cpu", "de233_fpu"),
        project_address=0x0200_0000,
    ),
    "esp32p4": Board("phpr-esp32p4", RISCV, program_flags=("-Clto=fat",)),
}
