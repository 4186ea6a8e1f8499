ENTRY(_start)
SECTIONS {
  . = 0x80000000;
  .text : { KEEP(*(.text.start)) *(.text .text.*) }
  .rodata : ALIGN(16) { *(.srodata .srodata.* .rodata .rodata.*) }
  .data : ALIGN(16) { *(.sdata .sdata.* .data .data.*) }
  /* QEMU's RAM starts as zeros. */
  .bss (NOLOAD) : ALIGN(16) { *(.sbss .sbss.* .bss .bss.*) }
  _guard = ALIGN(64K);
  _stack_start = _guard + 64K;
  _stack_end = _stack_start + 64K;
  _heap_start = _stack_end;
  _heap_end = _heap_start + 8M;
  /* The board itself is on the main stack, so a fault is reported from another. */
  _fault_stack_end = _heap_end + 4K;
  /* `firmware/run` has QEMU load the project here. */
  _project_start = 0x82000000;
  _project_end = 0x84000000;
  /DISCARD/ : { *(.eh_frame*) }
}
