# Pseudo-instructions, and other names for registers.
nop; mv a0, x11; not t0, t1; neg s0, fp; negw a0, a1; sext.w a0, a1; zext.b a0, a1; seqz a0, a1; snez a0, a1; sltz a0, a1; sgtz a0, a1; sgtu a0, a1, a2
li a0, 5; li a7, -2048; li t0, 0x12345678; add a0, a1, 3; addw a0, a0, -1; sltu a0, a1, 7; and a0, a0, 15; or a0, a1, 1; xor a0, a1, 2; sll a0, a0, 3; sraw a0, a1, 2; ror a0, a1, 5
fmv.d fa0, ft0; fadd.s fs2, ft8, fs1; fgt.d a0, fa1, fa2; fcvt.l.d a0, fa0; fcvt.w.s a0, fa0, rne; fcvt.d.l fa0, a0; fmv.x.d a0, ft11; fclass.d a0, fs11
ld a0, (a1); sw zero, -4(sp); lbu t0, (1 + 2)(x5); fld fa0, 8(a0); jalr ra, 8(a0); jalr t0, a1; jr a0; ret
# Atomics and the system.
lr.w a0, (a1); lr.d.aq a0, 0(a1); sc.w.rl a0, a2, (a1); amoadd.d zero, a2, 0(a1); amoswap.w.aqrl a0, a2, (a1); amomaxu.w a0, a1, (a2)
fence; fence rw, w; fence iorw, o; fence.i; fence.tso; ecall; ebreak; wfi; sfence.vma; sfence.vma a0; .insn i 0x0F, 0, x0, x0, 0x010; .insn r 0x33, 0, 0, a0, a0, a1
rdcycle a0; rdtime a1; rdinstret a2; frcsr a0; frrm a0; frflags a0; fscsr a0; fsrm a0, a1; fsrmi 2; fsflags a0; fsflagsi a0, 1
csrr a0, 0xc01; csrw mscratch, a0; csrs sstatus, a0; csrc mie, 8; csrwi frm, 1; csrrw a0, satp, a1; csrrc a0, mstatus, 8
csrr a0, sie; csrr a0, stvec; csrr a0, scounteren; csrr a0, sscratch; csrr a0, sepc; csrr a0, scause; csrr a0, stval; csrr a0, sip; csrr a0, stimecmp
csrr a0, misa; csrr a0, medeleg; csrr a0, mideleg; csrr a0, mtvec; csrr a0, mcounteren; csrr a0, mepc; csrr a0, mcause; csrr a0, mtval; csrr a0, mip
csrr a0, pmpcfg0; csrr a0, pmpaddr0; csrr a0, mcycle; csrr a0, minstret; csrr a0, mvendorid; csrr a0, marchid; csrr a0, mimpid; csrr a0, mhartid
csrr a0, vl; csrr a0, vtype; csrr a0, vlenb
# Labels, symbols and data.
1: beqz a0, 1f; bnez t0, 1b; bltz a0, 1b; bgez a0, 1b; bgtz a0, 1f; blez a0, 1f; bgt a0, a1, 1b; bleu a0, a1, 1b; j 1b
1: lla a0, symbol+4; la a1, symbol; lw a2, symbol; call symbol; tail symbol
.half 1; .word 0x13; .dword 5
