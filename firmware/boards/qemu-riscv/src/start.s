# The first instructions, and the trap handler.

.section .text.start, "ax"
.global _start
_start:
    la sp, _stack_end
    la t0, trap
    csrw mtvec, t0
    # A locked region with no permissions binds machine mode too: the 64 KB under the stack.
    la t0, _guard + 0x7fff
    srli t0, t0, 2
    csrw pmpaddr0, t0
    li t0, 0x98
    csrw pmpcfg0, t0
    # Turn on the floating-point unit and interrupts. Only the timer's is ever unmasked.
    li t0, 0x2008
    csrs mstatus, t0
    tail main

.balign 4
trap:
    csrw mscratch, t0
    csrr t0, mcause
    bltz t0, timer
    la sp, _fault_stack_end
    csrr a0, mcause
    csrr a1, mepc
    csrr a2, mtval
    tail fault

# `on_timer` uses no floating point.
timer:
    csrr t0, mscratch
    addi sp, sp, -64
    .set offset, 0
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    sw \register, offset(sp)
    .set offset, offset + 4
    .endr
    call on_timer
    .set offset, 0
    .irp register, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7
    lw \register, offset(sp)
    .set offset, offset + 4
    .endr
    addi sp, sp, 64
    mret
