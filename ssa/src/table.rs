//! Tables that keep their memory from one function to the next.

/// Makes a table hold `len` copies of `blank`, in the memory that it has.
#[inline]
pub fn reset<T: Clone>(table: &mut Vec<T>, len: usize, blank: T) {
    table.clear();
    table.resize(len, blank);
}
