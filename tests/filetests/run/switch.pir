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
