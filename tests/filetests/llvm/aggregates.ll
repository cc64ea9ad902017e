%packed = type <{ i8, i32, i24 }>
%nested = type { i8, %pair, [2 x i16] }
%pair = type { i1, i64 }

; CALL: @members(5) == 12
define i64 @members(i64 %x) {
  %p = alloca %nested
  %a = insertvalue %nested { i8 1, %pair poison, [2 x i16] [i16 3, i16 7] }, i64 %x, 1, 1
  store %nested %a, ptr %p
  %q = getelementptr inbounds i8, ptr %p, i64 26
  %seven = load i16, ptr %q
  %b = load %nested, ptr %p
  %c = extractvalue %nested %b, 1, 1
  %d = zext i16 %seven to i64
  %r = add i64 %c, %d
  ret i64 %r
}

; CALL: @packed(0x05040302) == 0x0807060504030201
define i64 @packed(i32 %x) {
  %p = alloca i64
  %a = insertvalue %packed <{ i8 1, i32 0, i24 526086 }>, i32 %x, 1
  store %packed %a, ptr %p
  %r = load i64, ptr %p
  ret i64 %r
}

; CALL: @lanes(0) == 106
; CALL: @lanes(3) == 116
define i32 @lanes(i32 %x) {
  %a = insertelement <4 x i32> <i32 1, i32 2, i32 3, i32 4>, i32 100, i32 %x
  %b = shufflevector <4 x i32> %a, <4 x i32> splat (i32 7), <3 x i32> <i32 3, i32 4, i32 0>
  %big = icmp samesign ugt <3 x i32> %b, <i32 5, i32 6, i32 0>
  %c = select <3 x i1> %big, <3 x i32> %b, <3 x i32> splat (i32 -1)
  %d = call <3 x i32> @llvm.umax.v3i32(<3 x i32> %c, <3 x i32> <i32 0, i32 0, i32 9>)
  %r = call i32 @llvm.vector.reduce.add.v3i32(<3 x i32> %d)
  ret i32 %r
}

; CALL: @lane(0x04030201, 2) == 3
define i8 @lane(i32 %x, i8 %index) {
  %v = bitcast i32 %x to <4 x i8>
  %r = extractelement <4 x i8> %v, i8 %index
  ret i8 %r
}

; A vector of `i1` is a bit mask in memory.
; CALL: @mask(0x80008080) == 11
define i8 @mask(i32 %x) {
  %p = alloca i8
  %v = bitcast i32 %x to <4 x i8>
  %negative = icmp slt <4 x i8> %v, zeroinitializer
  store <4 x i1> %negative, ptr %p
  %bits = load i4, ptr %p
  %r = zext i4 %bits to i8
  ret i8 %r
}

; CALL: @regroup(0x665544332211) == 0x665544
define i32 @regroup(i64 %x) {
  %a = trunc i64 %x to i48
  %b = bitcast i48 %a to <3 x i16>
  %c = bitcast <3 x i16> %b to <2 x i24>
  %d = extractelement <2 x i24> %c, i64 1
  %r = zext i24 %d to i32
  ret i32 %r
}

; CALL: @addresses(3) == 26
define i64 @addresses(i64 %x) {
  %v = insertelement <2 x i64> zeroinitializer, i64 %x, i32 1
  %p = getelementptr { i16, i16, i32 }, ptr null, <2 x i64> %v, i32 1
  %n = ptrtoint <2 x ptr> %p to <2 x i64>
  %r = extractelement <2 x i64> %n, i32 1
  ret i64 %r
}

define internal { <2 x float>, i24 } @swap(<2 x float> %v, <4 x i16> %w) noinline {
  %swapped = shufflevector <2 x float> %v, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %last = extractelement <4 x i16> %w, i32 3
  %wide = sext i16 %last to i24
  %a = insertvalue { <2 x float>, i24 } undef, <2 x float> %swapped, 0
  %b = insertvalue { <2 x float>, i24 } %a, i24 %wide, 1
  ret { <2 x float>, i24 } %b
}

; CALL: @crossing(1.5) == -2.5
define float @crossing(float %x) {
  %v = insertelement <2 x float> <float 9.000000e+00, float 0.0>, float %x, i32 1
  %a = call { <2 x float>, i24 } @swap(<2 x float> %v, <4 x i16> <i16 1, i16 2, i16 3, i16 -4>)
  %swapped = extractvalue { <2 x float>, i24 } %a, 0
  %n = extractvalue { <2 x float>, i24 } %a, 1
  %first = extractelement <2 x float> %swapped, i32 0
  %f = sitofp i24 %n to float
  %r = fadd fast float %first, %f
  ret float %r
}
