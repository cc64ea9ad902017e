; RUN: compile -O2 --target x86_64-unknown-linux-gnu
function @find(text: ptr, wanted: i8) -> i32 {
    bytes = load.i8x16 text
    copies = splat.i8x16 wanted
    equal = lanes_eq bytes, copies
    bits = sign_bits equal
    return bits
}
;> <find>:
;>     movups xmm8, xmmword ptr [rdi]
;>     movd xmm6, esi
;>     punpcklbw xmm6, xmm6 # xmm6 = xmm6[0,0,1,1,2,2,3,3,4,4,5,5,6,6,7,7]
;>     pshuflw xmm9, xmm6, 0x0 # xmm9 = xmm6[0,0,0,0,4,5,6,7]
;>     pshufd xmm11, xmm9, 0x0 # xmm11 = xmm9[0,0,0,0]
;>     pcmpeqb xmm8, xmm11
;>     pmovmskb eax, xmm8
;>     ret

function @greater(x: f32x4, y: f32x4) -> f32x4 {
    is_less = lanes_flt.i32x4 x, y
    chosen = blend is_less, y, x
    return chosen
}
;> <greater>:
;>     movaps xmm5, xmm0
;>     cmpltps xmm5, xmm1
;>     pand xmm1, xmm5
;>     pandn xmm5, xmm0
;>     movaps xmm0, xmm1
;>     por xmm0, xmm5
;>     ret

function @interleaved(x: i16x8, y: i16x8) -> i16x8 {
    indices = from_halves.i8x16 0x1312030211100100, 0x1716070615140504
    mixed = shuffle x, y, indices
    sum = sadd_saturating mixed, y
    return sum
}
;> <interleaved>:
;>     punpcklwd xmm0, xmm1 # xmm0 = xmm0[0],xmm1[0],xmm0[1],xmm1[1],xmm0[2],xmm1[2],xmm0[3],xmm1[3]
;>     paddsw xmm0, xmm1
;>     ret
