; A chain of calls from @outermost to a function of C. Every machine passes some of a `few` on the
; stack, and more of a `many`.

type few = [19 x i64]
type many = [40 x i64]
data @words [internal, mutable, align 8] = zeros 320

function @outermost(innermost: ptr) {
    words = load.few @words
    call @popping(innermost, words)
    return
}

function @popping(innermost: ptr, words: few) fast [hidden, inline never] {
    call @growing(innermost, words)
    store @words, words
    return
}

function @growing(innermost: ptr, words: few) fast [hidden, inline never] {
    more = load.many @words
    tail_call @grown(innermost, more)
}

function @grown(innermost: ptr, words: many) fast [hidden, inline never] {
    call @shrinking(innermost, words)
    store @words, words
    return
}

function @shrinking(innermost: ptr, words: many) fast [hidden, inline never] {
    fewer = load.few @words
    tail_call @shrunk(innermost, fewer)
}

; Its frame has room for a tail call with more arguments, and the call comes after that epilogue.
function @shrunk(innermost: ptr, words: few) fast [hidden, inline never] {
    is_missing = eq innermost, nil
    branch is_missing, again, last
again:
    more = load.many @words
    tail_call @grown(innermost, more)
last: [cold]
    call innermost() as ()
    store @words, words
    return
}
