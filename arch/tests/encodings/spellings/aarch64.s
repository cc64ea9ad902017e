// Moves and arithmetic.
mov x0, x1; MOV W2, WZR; mov x3, sp; mov sp, x4; mov x0, #5; mov w1, -1; mov x2, #0xffff0000; mov x5, lr; mov fp, x1; movk x0, #7; movz x1, #1, lsl #16; movk x1, 2, lsl 0
add x0, x1, 5; add x0, x1, #-5; subs w0, w1, #1; add x0, x1, #1, lsl #12; add x0, sp, x1; sub sp, sp, #16; add x0, x1, w2, uxtw; add x0, x1, x2, lsl #3; add x0, x1, x2, lsl #0
cmp x0, #-1; cmp w0, w1; cmn x0, x1; cmp x0, w1, sxtw #2; neg x0, x1; negs w0, w1; ngc x0, x1; mvn w0, w1; bic x0, x1, #15; and w0, w1, #0xffff0000; tst x0, #1 << 3
mul x0, x1, x2; mneg w0, w1, w2; adcs x0, x1, xzr; lsl x0, x1, #3; lsl w0, w1, 0; lsr w0, w1, #5; asr x0, x1, #63; lsl x0, x1, x2; ror w0, w1, #7
sxtb w0, w1; sxth x0, w1; ubfx x0, x1, #8, #4; sbfx w0, w1, 1, 2; bfi x0, x1, #8, #8; bfxil w0, w1, #3, #4; ubfiz x0, x1, #2, #30; sbfiz w0, w1, #2, #3
cset w0, cs; cset x0, eq; csetm x1, cc; csel x0, x1, xzr, NE; cinc w0, w1, lt; ccmp x0, #3, #4, cs; fmov d0, x1; fmov w0, s1; fsqrt s0, s1; fcvtzs x0, d1
// Loads and stores.
ldr x0, [x1]; ldr w0, [sp, 8]; ldr x0, [x1, #-8]; ldur x0, [x1, #3]; sturb w0, [x1, -1]; str xzr, [x0, x1]; ldrb w0, [x1, w2, uxtw]; ldr x0, [x1, x2, lsl #3]; ldrsw x0, [x1, w2, sxtw #2]
ldr x0, [x1], #8; strb w0, [x1], 1; str x0, [sp, #-16]!; ldp x0, x1, [x2]; stp x29, x30, [sp, #-32]!; ldp w0, w1, [x2], #8; ldr q0, [x1, #16]; ldr d1, [x2]
ldxr w0, [x1]; stlxr w2, xzr, [sp]; ldaxp x0, x1, [x2]; casal x0, x1, [x2]; casab w0, w1, [x2]; ldaddal w0, w1, [x2]; swplh w0, w1, [x2]; stadd x0, [x1]; stclrlb w0, [x1]
prfm pldl1keep, [x0]; prfm pstl2strm, [x0, #64]; crc32cx w0, w1, x2; crc32b w0, w1, w2
// The system.
nop; yield; wfe; wfi; sev; sevl; bti c; isb; isb sy; dmb ish; dmb ishld; dsb sy; dsb ISHST; clrex; svc 0; svc #0x80; brk #1000; udf #1; ret; ret x1
mrs x0, tpidr_el0; msr TPIDR_EL0, x1; mrs x0, cntvct_el0; mrs x0, cntfrq_el0; mrs x0, fpcr; msr fpsr, xzr; mrs x0, nzcv; mrs x0, s3_3_c14_c0_6; msr daifset, #2
mrs x0, daif; mrs x0, tpidrro_el0; mrs x0, tpidr_el1; mrs x0, tpidr_el2; mrs x0, ctr_el0; mrs x0, dczid_el0; mrs x0, pmccntr_el0; mrs x0, cntpct_el0
mrs x0, cntp_tval_el0; mrs x0, cntp_ctl_el0; mrs x0, cntp_cval_el0; mrs x0, cntv_tval_el0; mrs x0, cntv_ctl_el0; mrs x0, cntv_cval_el0
mrs x0, midr_el1; mrs x0, mpidr_el1; mrs x0, revidr_el1; mrs x0, id_aa64pfr0_el1; mrs x0, id_aa64pfr1_el1; mrs x0, id_aa64dfr0_el1
mrs x0, id_aa64isar0_el1; mrs x0, id_aa64isar1_el1; mrs x0, id_aa64isar2_el1; mrs x0, id_aa64mmfr0_el1; mrs x0, id_aa64mmfr1_el1; mrs x0, id_aa64mmfr2_el1
mrs x0, sctlr_el1; mrs x0, cpacr_el1; mrs x0, ttbr0_el1; mrs x0, ttbr1_el1; mrs x0, tcr_el1; mrs x0, spsr_el1; mrs x0, elr_el1; mrs x0, sp_el0; mrs x0, CurrentEL
mrs x0, esr_el1; mrs x0, far_el1; mrs x0, mair_el1; mrs x0, vbar_el1; mrs x0, hcr_el2; mrs x0, spsr_el2; mrs x0, elr_el2
dc zva, x0; dc ivac, x0; dc cvac, x1; dc cvau, x1; dc civac, x2; ic ivau, x3; ic iallu; ic ialluis; tlbi vmalle1; tlbi vmalle1is; tlbi vae1, x0; tlbi vae1is, x0
xpaclri; csdb; paciasp; autiasp; bti; bti j; bti jc
.arch armv8.5-a+rng+lse+crc
mrs x0, rndr; mrs x0, dit
// Labels, symbols, data and alignment.
1: subs x0, x0, 1; b.ne 1b; bne 1b; b.cs 1f; bhs 1f; cbz w0, 1f; cbnz x1, 1b; tbz w0, #3, 1b; tbnz x0, 40, 1f; b .
1: adrp x0, symbol; add x0, x0, :lo12:symbol+8; adrp x1, :got:symbol; ldr x1, [x1, :got_lo12:symbol]; adr x2, symbol; bl symbol; b symbol
.inst 0xd503201f; .word 5; .byte 1, 2, 3, 4; .xword -1; .p2align 5; nop; .align 3
ldrb w1, [x2], #200; strh w1, [x2, #-200]!
