; An unused comdat goes whole, and a used one stays whole.
; RUN: opt --passes prune
$pair = comdat any
$unused = comdat any
$strong = comdat largest
$each = comdat nodeduplicate
@pair = linkonce_odr global i32 0, comdat
@guard = linkonce_odr global i8 0, comdat($pair)
@second = linkonce_odr alias i8, ptr @guard
@unused = linkonce_odr global ptr @helper, comdat
@helper = internal global i8 1, comdat($unused)
@strong = global ptr @pair, comdat
@each = global i8 2, comdat
@alone = linkonce global i8 3
;> data @pair [odr, discardable, mutable, comdat "pair", align 4] = zeros 4
;> data @guard [odr, discardable, mutable, comdat "pair"] = zeros 1
;> alias @second [odr, discardable] = @guard
;> data @strong [odr, mutable, comdat "strong", align 8] = @pair
;> data @each [mutable] = "\x02"
