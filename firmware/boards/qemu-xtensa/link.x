ENTRY(_start)
SECTIONS {
  . = 0x00100000;
  .vectors : { KEEP(*(.vectors)) }
  /* One pattern for both: GNU ld then puts each literal pool just before its code, within the reach of `l32r`. */
  .text : ALIGN(4) { *(.literal .text .literal.* .text.*) }
  .rodata : ALIGN(16) { *(.rodata .rodata.*) }
  .data : ALIGN(16) { *(.data .data.*) }
  /* QEMU's RAM starts as zeros. */
  .bss : ALIGN(16) { *(.bss .bss.* COMMON) }
  _stack_start = ALIGN(16);
  _stack_end = _stack_start + 64K;
  _heap_start = _stack_end;
  _heap_end = _heap_start + 8M;
  /* The board itself is on the main stack, so a fault is reported from another. */
  _fault_stack_end = _heap_end + 4K;
  /* `firmware/run` has QEMU load the project here. */
  _project_start = 0x02000000;
  _project_end = 0x04000000;
  .reset 0xfe000000 : { KEEP(*(.reset)) }
  /DISCARD/ : { *(.eh_frame*) }
}
