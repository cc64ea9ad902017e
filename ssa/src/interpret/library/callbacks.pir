; The functions of the C library that call back into the program. Being IR, they run on the
; interpreter's own stack. They must use no symbol and no aggregate type.
version 1

; A stable merge sort, bottom up. Lengths and places are in bytes.
function @qsort(items: ptr, count: i64, size: i64, compare: ptr) {
    total = mul count, size
    merged = alloca total, 16
    jump round(size)
round(run: i64):
    is_unsorted = ult run, total
    branch is_unsorted, pair(0), done
pair(start: i64):
    left_limit = add start, run
    left_fits = ult left_limit, total
    middle = select left_fits, left_limit, total
    right_limit = add middle, run
    right_fits = ult right_limit, total
    end = select right_fits, right_limit, total
    jump merge(start, middle, start)
merge(left: i64, right: i64, out: i64):
    left_item = offset items, left
    right_item = offset items, right
    next_left = add left, size
    next_right = add right, size
    has_left = ult left, middle
    has_right = ult right, end
    branch has_left, left_remains, left_is_spent
left_remains:
    branch has_right, both_remain, take(left_item, next_left, right)
left_is_spent:
    branch has_right, take(right_item, left, next_right), pair_is_merged
both_remain:
    order = call compare(left_item, right_item) as (ptr, ptr) -> i32
    is_in_order = sle order, 0
    branch is_in_order, take(left_item, next_left, right), take(right_item, left, next_right)
take(item: ptr, new_left: i64, new_right: i64):
    place = offset merged, out
    mem_copy place, item, size
    next_out = add out, size
    jump merge(new_left, new_right, next_out)
pair_is_merged:
    has_more = ult end, total
    branch has_more, pair(end), round_is_merged
round_is_merged:
    mem_copy items, merged, total
    doubled = add run, run
    jump round(doubled)
done:
    return
}

function @bsearch(key: ptr, items: ptr, count: i64, size: i64, compare: ptr) -> ptr {
    jump search(0, count)
search(low: i64, high: i64):
    has_items = ult low, high
    branch has_items, probe, done(nil)
probe:
    sum = add low, high
    middle = ushr sum, 1
    distance = mul middle, size
    item = offset items, distance
    order = call compare(key, item) as (ptr, ptr) -> i32
    is_equal = eq order, 0
    branch is_equal, done(item), narrow
narrow:
    above = add middle, 1
    is_below = slt order, 0
    branch is_below, search(low, middle), search(above, high)
done(found: ptr):
    return found
}
