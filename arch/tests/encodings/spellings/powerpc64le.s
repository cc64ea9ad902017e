# Extended mnemonics, and other names for registers.
li %r3, 5; lis 3, 0xffff; lis 4, -2; addis 3, 4, 0x8000; subi 3, 4, 8; subic 3, 4, 1; subic. 3, 4, 1; la 3, 8(4); subf 3, 4, 5; subc 3, 4, 5; not 3, 4; mr 0, 3; fmr %f1, %f2
slwi 3, 4, 5; srwi 3, 4, 5; sldi 3, 4, 40; srdi 3, 4, 40; rotlwi 3, 4, 5; rotrwi 3, 4, 5; rotldi 3, 4, 33; rotrdi 3, 4, 33
clrlwi 3, 4, 16; clrrwi 3, 4, 2; clrldi 3, 4, 1; clrrdi 3, 4, 4; extrdi 3, 4, 8, 16; insrdi 3, 4, 8, 16
cmpw 3, 4; cmpd 7, 3, 4; cmpwi %cr1, 3, -1; cmpldi cr7, 3, 5; crclr 6; crset 4 * cr1 + eq; crnot 2, 1; crmove 0, 3; isel 3, 0, 4, 30; mtcr 3; mfcr 3
ld 3, 8(1); lwz 3, -4(%r31); stdx 3, 0, 4; lbzx 3, 4, 5; stdu 1, -32(1); lwbrx 3, 0, 4; lfd 1, (4 + 4)(3)
# Atomics and the system.
lwarx 3, 0, 4; ldarx 3, 4, 5; lwarx 3, 0, 4, 1; stwcx. 3, 0, 4; stdcx. 3, 4, 5; sync; hwsync; sync 1; lwsync; isync; sc; sc 0; trap; or 27, 27, 27
mfspr 3, 268; mfctr 3; mtctr 3; mfxer 3; mtxer 3; mflr 0; mfpvr 3; mtfprd 1, 3; mffprd 3, 1; dcbz 0, 3
# Labels, symbols and data.
1: bne 1b; bne- 1b; beq+ 1f; blt 7, 1f; bge cr1, 1b; bns+ 1f; bso- cr7, 1f; bgt 1b; ble 1b; bdnz 1b; bdz 1f; b 1b
1: addis 3, 2, symbol@toc@ha; addi 3, 3, symbol@toc@l; bl symbol; nop
.long 0x60000000; .short 1, 2; .p2align 4; nop
