; Greets, and prints a few factorials.
;
;     planish compile examples/hello.pir -o hello.o && cc hello.o -o hello && ./hello
;     planish run examples/hello.pir --interpret
version 1

import @puts(ptr) -> i32
import @printf(ptr, ...) -> i32

data @greeting [private] = "Hello from Planish!\0"
data @row [private] = "%2ld! = %ld\n\0"

; Blocks take parameters where other IRs have phis.
function @factorial(n: i64) -> i64 [internal] {
    jump loop(n, 1)
loop(factor: i64, product: i64):
    is_done = sle factor, 1
    branch is_done, done, step
step:
    next_product = smul_checked product, factor, overflow
    next_factor = sub factor, 1
    jump loop(next_factor, next_product)
done:
    return product
}

function @main() -> i32 {
    call @puts(@greeting)
    jump loop(5)
loop(n: i64):
    result = call @factorial(n)
    call @printf(@row, n, result)
    next = add n, 5
    goes_on = sle next, 20
    branch goes_on, loop(next), done
done:
    return 0
}
