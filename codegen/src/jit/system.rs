//! What the JIT asks of Linux: memory, the dynamic linker's symbols, and the unwinder's attention.

#![allow(unsafe_code)]

use libc::{PROT_EXEC, PROT_READ, c_char, c_void};
use memmap2::MmapMut;
use std::ffi::{CStr, CString};
use std::io;
use std::ops::Range;
use std::sync::Once;

unsafe extern "C" {
    fn __register_frame(table: *const u8);
    fn __deregister_frame(table: *const u8);
    fn __clear_cache(start: *const c_char, end: *const c_char);
}

/// Where the routines that compiled code may call are, besides the C library.
const RUNTIME_LIBRARIES: [&CStr; 2] = [c"libm.so.6", c"libgcc_s.so.1"];

pub(super) fn page_size() -> usize {
    // SAFETY: this only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub(super) fn find_symbol(name: &str) -> Option<usize> {
    static OPENED: Once = Once::new();
    OPENED.call_once(|| {
        // SAFETY: these are the system's own libraries, and are never closed.
        RUNTIME_LIBRARIES.iter().for_each(|name| {
            _ = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) }
        });
    });
    // SAFETY: the name ends with a NUL, and the address is not followed here.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, CString::new(name).ok()?.as_ptr()) };
    (!address.is_null()).then(|| address.expose_provenance())
}

/// Zeroed memory that can be written and not run.
pub(super) struct Pages {
    map: MmapMut,
    /// Where the aligned part starts.
    start: usize,
    address: usize,
}

impl Pages {
    /// `align` is at least a page.
    pub fn new(size: usize, align: usize) -> io::Result<Pages> {
        let mut map = MmapMut::map_anon(size + align - page_size())?;
        let first = map.as_mut_ptr().expose_provenance();
        let address = first.next_multiple_of(align);
        Ok(Pages { map, start: address - first, address })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        &mut self.map[self.start..]
    }

    /// Makes the first segment executable and the second read-only, and registers the unwind table.
    pub fn seal(
        mut self,
        [code, constants, _]: &[Range<usize>; 3],
        unwind_table: Option<usize>,
    ) -> io::Result<Mapping> {
        for (range, protection) in [(code, PROT_READ | PROT_EXEC), (constants, PROT_READ)]
            .into_iter()
            .filter(|(range, _)| !range.is_empty())
        {
            let segment = self.bytes()[range.clone()].as_mut_ptr_range();
            // SAFETY: the segment is whole pages of this mapping, and nothing will write to it again.
            if unsafe { libc::mprotect(segment.start.cast::<c_void>(), range.len(), protection) }
                != 0
            {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: the range is mapped and readable.
            unsafe { __clear_cache(segment.start.cast(), segment.end.cast()) };
        }
        let mapping = Mapping { pages: self, unwritable_size: constants.end, unwind_table };
        // SAFETY: the table is well formed, ends with a zero word, and is withdrawn before it is unmapped.
        mapping.unwind_table().inspect(|&table| unsafe { __register_frame(table) });
        Ok(mapping)
    }
}

/// Memory whose code can be run and not written.
pub(super) struct Mapping {
    pages: Pages,
    unwritable_size: usize,
    unwind_table: Option<usize>,
}

impl Mapping {
    pub fn address(&self) -> usize {
        self.pages.address()
    }

    /// The code and the constants. The data is not lent, since the code may be writing it.
    pub fn unwritable(&self) -> &[u8] {
        // SAFETY: these bytes stay mapped, and cannot change, for as long as `self` lives.
        unsafe {
            std::slice::from_raw_parts(
                std::ptr::with_exposed_provenance(self.address()),
                self.unwritable_size,
            )
        }
    }

    fn unwind_table(&self) -> Option<*const u8> {
        Some(std::ptr::with_exposed_provenance(self.address() + self.unwind_table?))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: `seal` registered this table, and it is still mapped.
        self.unwind_table().inspect(|&table| unsafe { __deregister_frame(table) });
    }
}
