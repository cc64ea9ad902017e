; `half` and `fp128`, with their literals and intrinsics.

; CALL: @sum(1.5, 0.25) == 2.75
define half @sum(half %x, half %y) {
  %sum = fadd half %x, %y
  %more = fadd half %sum, 0xH3C00
  ret half %more
}

; CALL: @remainder(7.5) == 1.5
define half @remainder(half %x) {
  %rest = frem half %x, 2.0
  ret half %rest
}

; CALL: @choose(true) == 0.1
; CALL: @choose(false) == -2.0
define fp128 @choose(i1 %first) {
entry:
  br i1 %first, label %done, label %other
other:
  br label %done
done:
  %x = phi fp128 [ 0xL999999999999999A3FFB999999999999, %entry ], [ 0xL0000000000000000C000000000000000, %other ]
  ret fp128 %x
}

; CALL: @narrow(0.1) == 0.1
define half @narrow(fp128 %x) {
  %half = fptrunc fp128 %x to half
  ret half %half
}

; CALL: @is_subnormal(1e-4940) == true
; CALL: @is_subnormal(1e-4930) == false
; CALL: @is_subnormal(0.0) == false
define i1 @is_subnormal(fp128 %x) {
  %is = call i1 @llvm.is.fpclass.f128(fp128 %x, i32 144)
  ret i1 %is
}

; CALL: @saturate(300.0) == 127
define i8 @saturate(half %x) {
  %byte = call i8 @llvm.fptosi.sat.i8.f16(half %x)
  ret i8 %byte
}
