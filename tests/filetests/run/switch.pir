; A switch with one run of cases becomes a branch without any new block, and both its edges here lead
; to blocks that have other ways in.

; CALL: @one_run(0, false) == 7
; CALL: @one_run(2, false) == 9
; CALL: @one_run(3, false) == 7
; CALL: @one_run(5, true) == 9
function @one_run(x: i32, skips: bool) -> i32 {
    branch skips, inside, test
test:
    switch x, default => outside, 1 => inside, 2 => inside, 4 => outside
inside:
    return 9
outside:
    return 7
}

; --- Every leaf of the search, and every gap of the table, passes the same arguments to the default.
; CALL: @sparse(-5000, 3) == 6
; CALL: @sparse(2, 3) == 4
; CALL: @sparse(4, 3) == 6
; CALL: @sparse(7, 3) == 5
; CALL: @sparse(5000, 3) == 6
; CALL: @sparse(90000, 3) == 9
function @sparse(x: i32, y: i32) -> i32 {
    switch x, default => sum(y, y), 1 => sum(y, 1), 2 => sum(y, 1), 3 => sum(0, 0), 5 => sum(1, 1),
        7 => sum(2, y), 9 => sum(7, 7), 1000 => sum(8, 0), 90000 => sum(y, 6), -70000 => sum(0, 1)
sum(a: i32, b: i32):
    total = add a, b
    return total
}
