; RUN: run --interpret
; A handler gets the code and the position of the check that failed.
file source = "list.go"
import @printf(ptr, ...) -> i32
import @exit(i32)
data @format = "%u at %s:%u:%u\n\0"
data @zero [mutable, align 16] = 0:i128
handler division = @report

function @report(code: i32, file: ptr, line: i32, column: i32) {
    call @printf(@format, code, file, line, column)
    call @exit(0)
    unreachable
}

function @main() -> i32 {
    divisor = load.i128 @zero [volatile]
    quotient = udiv 1, divisor [at source:12:9]
    status = trunc.i32 quotient
    return status
}
;> 4 at list.go:12:9
