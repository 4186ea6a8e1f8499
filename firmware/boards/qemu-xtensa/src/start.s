/* Windowed-ABI startup for `qemu-system-xtensa -M sim` (rustc 1.95 has no asm! for Xtensa). */
.macro OVERFLOW n, sp                           /* spill a0..a(n-1) */
  s32e a0,a\sp,-16
  .if \n>4; l32e a0,a1,-12; .endif
  .irp r,1,2,3; s32e a\r,a\sp,(-16+4*\r); .endr
  .irp r,4,5,6,7,8,9,10,11; .if \r<\n; s32e a\r,a0,(4*(\r-\n)-16); .endif; .endr
  rfwo
.endm
.macro UNDERFLOW n, sp, last
  .irp r,0,1,2,3; l32e a\r,a\sp,(-16+4*\r); .endr
  .if \n>4; l32e a\last,a1,-12; .endif
  .irp r,4,5,6,7,8,9,10,11; .if \r<\n; l32e a\r,a\last,(4*(\r-\n)-16); .endif; .endr
  rfwu
.endm

.section .vectors,"ax"
vectors:    OVERFLOW 4,5
.org 0x040
under4:     UNDERFLOW 4,5,3
.org 0x080; OVERFLOW 8,9
.org 0x0c0
under8:     UNDERFLOW 8,9,7
.org 0x100; OVERFLOW 12,13
.org 0x140
under12:    UNDERFLOW 12,13,11
.org 0x300; j fault                             /* kernel exception */
.org 0x340                                      /* user exception */
  wsr a0, excsave1; rsr a0, exccause
  beqi a0, 5, alloca; j fault
alloca:                                         /* movsp (big frames): reload the caller's window */
  rsr a0, windowbase
  rotw -1
  rsr a2, ps; extui a3, a2, 8, 4; xor a3, a3, a4
  rsr a4, excsave1; slli a3, a3, 8; xor a2, a2, a3; wsr a2, ps; rsync
  bbsi a4, 31, 1f; j under4
1: rotw -1
  bbsi a8, 30, 2f; j under8
2: rotw -1
  j under12
.org 0x3c0; j fault                             /* double exception */

.section .reset,"ax"                            /* QEMU ignores the ELF entry and starts here */
  j 1f; .byte 0
2: .word _start
1: l32r a2, 2b; jx a2

.section .vectors,"ax"                          /* stay within `j` range (128 KiB) of the vectors */
.align 4
.Lvec: .word vectors
.Lmain: .word main
.Lfault: .word fault_report
.Lstack: .word _stack_end - 32
.Lfault_stack: .word _fault_stack_end - 32
.Lwoe: .word 0x40020
.global _start, simcall, cycle_count
.align 4
_start:
  l32r a2, .Lvec; wsr a2, vecbase
  movi a2, 0x15; wsr a2, atomctl                      /* ATOMCTL: allow s32c1i on uncached memory */
  l32r a2, .Lmain; l32r a1, .Lstack
enter:
  mov a3, a2
  rsr a2, windowbase; ssl a2; movi a2, 1; sll a2, a2; wsr a2, windowstart   /* WINDOWSTART = 1 << WINDOWBASE */
  movi a0, 0
  l32r a2, .Lwoe; wsr a2, ps; rsync           /* PS = WOE | UM */
  rsr a6, exccause; rsr a7, epc1
  callx4 a3
fault:
  l32r a2, .Lfault; l32r a1, .Lfault_stack; j enter
.align 4
simcall: entry a1, 32; op24 0x005100 /* simcall */; retw
.align 4
cycle_count: entry a1, 32; rsr a2, ccount; retw
