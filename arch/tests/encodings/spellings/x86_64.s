# Suffixes that operands imply, and other names for conditions and operations.
mov %eax, %ebx; MOV %AL, %SIL; mov (%rax), %cx; mov $5, %r9b; mov $-1, %eax; movl $0xffffffff, (%rdi)
mov $0x123456789, %rax; movq $-5, 8(%rsp); andl $0xfffffff0, %ecx; movb $0xff, %dl; orw $0x8000, %si
add $1, %rax; addl $(4 * 8 + 1) << 2, %edx; sub $~3, %r8; cmp $'a', %al; xor $0b101 | 010, %ebx
cmovz %eax, %ebx; cmovnaeq (%rax), %rbx; cmovl %eax, %ebx; cmovll %eax, %ebx; cmovnl %ax, %bx; cmova %rsi, %rdi
setz %al; setnc (%rdi); setpo %r10b; setb %cl; sal $3, %eax; salq %cl, (%rdx); shr %rax; rolw %bx; shld %rax, %rdx
imul $10, %eax; imul %ecx; mulq 8(%rdi); divb %bl; test (%rax), %ecx; xchg (%rdi), %eax; xchg %rbx, %rsi; xchgl %eax, %ebx
movzx %al, %ecx; movsx %ax, %rcx; movzbl %ah, %eax; xchgb %ah, %al; movb %dh, (%rax); movslq (%rax), %rbx
push %rbx; push $5; push (%rax); pop %r12; pushf; popf; ret; cqo; cdqe; int $3; int $0x80; ud2
cvttsd2siq %xmm0, %rax; cvtsi2sd %rax, %xmm1; sqrtsd %xmm1, %xmm2; movq %xmm0, %rax; movd %eax, %xmm3; movq (%rax), %xmm1; movd %xmm1, (%rax)
in (%dx), %al; outb %al, $0x80; out %eax, %dx; mov %cr3, %rax; fstcw (%rax); crc32 %al, %ecx; crc32q (%rax), %rcx; rdrand %eax
# Prefixes.
lock; incl (%rax); lock xaddq %rax, (%rdi); lock cmpxchg %ecx, 4(%rdi); lock orl $0, (%rsp); lock btsl $3, (%rax)
rep movsb; rep; stosq; repne scasb; repz cmpsb; rep; nop; rep bsf %eax, %ecx
# Addresses.
mov %fs:0x28, %rax; movl %gs:(%rax), %ecx; mov 0x1000, %ecx; lea (,%rax,8), %rbx; lea 4(%rax,%rbx), %ecx; mov ( %r13 , %r12 , 2 ), %al
mov 4+8(%rsp), %eax; mov (2*4)(%rbp), %eax; mov -8(%rbp), %rax; jmp *8(%rax); call *%rax; call *(%rax,%rcx,8)
mov symbol(%rip), %eax; cmpl $1, symbol+4(%rip); movzbl 4+symbol(%rip), %eax; lea symbol-8(%rip), %rax; movq symbol@GOTPCREL(%rip), %rax
call symbol; call symbol@PLT; jmp symbol
# Labels, data and alignment.
1: dec %ecx; jnz 1b; jc 1f; jmp done /* a comment; with a semicolon */
1: again: jmp 1b; jle again; .zero 200; jpe 1b
done: jmp .
.byte 1, -1, 0xff; .short 0x1234; .word 7; .long -2; .quad 1 << 40; .ascii "a;#\n\"\101"; .asciz "b"; .skip 3, 7
# Padding of over nine bytes is other no-ops than llvm-mc's.
.p2align 3; nop; .balign 8; nop; .align 4; nop; .p2align 5,,3
.intel_syntax noprefix
mov rax, rbx; xchg rsi, rbx; add eax, 5; mov qword ptr [rdi + 8], 1; mov al, byte ptr [rsi + 4*rcx - 3]; lea rax, [rbx + rsp]; lea eax, [rcx*2 + rcx]
movzx eax, byte ptr [rdi]; movsx rax, cx; movsxd rax, dword ptr [rdi]; inc dword ptr [rax]; shl rax, cl; shr eax, 1; imul eax, ecx, 12; mul rcx
lock cmpxchg qword ptr [rdi], rsi; lock xadd [rdi], eax; lock cmpxchg16b xmmword ptr [rdi]; rep movsb; rep stosd; rep stosq
rep movsb byte ptr [rdi], byte ptr [rsi]
mov rax, qword ptr fs:[0x28]; mov rax, fs:8; lea rax, [rip + symbol]; mov eax, dword ptr [rip + symbol + 4]; call symbol; call rax; call qword ptr [rax]
cmovnz rax, rcx; sete al; setb byte ptr [rax]; in al, dx; out 0x80, al; mov cr3, rax; cvtsi2sd xmm0, qword ptr [rax]; addsd xmm0, xmm1; movsd xmm0, qword ptr [rax]
2: dec ecx; jnz 2b; pushfq; pop rax; cpuid; syscall; mulx rax, rbx, rcx; shld rax, rdx, 3
.att_syntax
nop
