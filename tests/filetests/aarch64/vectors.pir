; RUN: compile -O2 --target aarch64-unknown-linux-gnu
function @find(text: ptr, wanted: i8) -> i32 {
    bytes = load.i8x16 text
    copies = splat.i8x16 wanted
    equal = lanes_eq bytes, copies
    bits = sign_bits equal
    return bits
}
;> <find>:
;>     ldr q3, [x0]
;>     dup v5.16b, w1
;>     cmeq v7.16b, v3.16b, v5.16b
;>     cmlt v16.16b, v7.16b, #0
;>     adrp x11, 0x0 <find>
;>     R_AARCH64_ADR_PREL_PG_HI21 .rodata
;>     add x11, x11, #0x0
;>     R_AARCH64_ADD_ABS_LO12_NC .rodata
;>     ldr q17, [x11]
;>     and v16.16b, v16.16b, v17.16b
;>     ext v17.16b, v16.16b, v16.16b, #0x8
;>     zip1 v19.16b, v16.16b, v17.16b
;>     addv h21, v19.8h
;>     fmov w0, s21
;>     ret

function @greater(x: f32x4, y: f32x4) -> f32x4 {
    is_less = lanes_flt.i32x4 x, y
    chosen = blend is_less, y, x
    return chosen
}
;> <greater>:
;>     mov v6.16b, v0.16b
;>     fcmgt v0.4s, v1.4s, v6.4s
;>     bsl v0.16b, v1.16b, v6.16b
;>     ret

function @interleaved(x: i16x8, y: i16x8) -> i16x8 {
    indices = from_halves.i8x16 0x1312030211100100, 0x1716070615140504
    mixed = shuffle x, y, indices
    sum = sadd_saturating mixed, y
    return sum
}
;> <interleaved>:
;>     zip1 v3.8h, v0.8h, v1.8h
;>     sqadd v0.8h, v3.8h, v1.8h
;>     ret
