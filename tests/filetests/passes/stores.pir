; RUN: compile -O0 --emit ir
; RUN: compile -O1 --emit ir
; RUN: compile -O2 --emit ir
; Another thread or a device may see a write that is not plain, so a later one does not make it dead.
; CHECK: atomic_store v0, 1
; CHECK: atomic_store v0, 3
; CHECK: atomic_swap v0, 5
; CHECK: atomic_add v0, 7
; CHECK: compare_swap v0, 9
; CHECK: store v0, 12:i32 [volatile]
; CHECK: store v0, 14
; CHECK-NEXT: atomic_store v1, 15
; CALL: @run() == 16
function @writes(p: ptr, flag: ptr) [inline never] {
    atomic_store p, 1:i32 [relaxed]
    store p, 2:i32
    atomic_store p, 3:i32 [seq_cst]
    store p, 4:i32
    atomic_swap p, 5:i32
    store p, 6:i32
    atomic_add p, 7:i32
    store p, 8:i32
    compare_swap p, 9:i32, 10
    store p, 11:i32
    store p, 12:i32 [volatile]
    store p, 13:i32
    ; The release publishes this one.
    store p, 14:i32
    atomic_store flag, 15:i32 [release]
    store p, 16:i32
    return
}

function @run() -> i32 {
    slot word [size 4, align 4]
    slot flag [size 4, align 4]
    call @writes(word, flag)
    last = load.i32 word
    return last
}
