//! What values cost on a 64-bit release build, before and after the allocator rounds.

pub const ZVAL: u64 = 16;
pub const REFERENCE: u64 = 32;
pub const ARRAY_HEADER: u64 = 56;
const BUCKET: u64 = 32;
const PAGE: u64 = 4096;
const CHUNK: u64 = 2 * 1024 * 1024;

/// The size of the block that the allocator hands out for a request.
pub fn allocated(request: u64) -> u64 {
    match request {
        0..=64 => request.max(1).next_multiple_of(8),
        // Four bins for each power of two.
        65..=3072 => request.next_multiple_of(1 << ((request - 1).ilog2() - 2)),
        _ => request.next_multiple_of(PAGE),
    }
}

/// Whether a block this large is mapped on its own, outside the allocator's chunks.
pub fn is_huge(size: u64) -> bool {
    size > CHUNK - PAGE
}

/// The request for a string: header, bytes and a terminating zero.
pub fn string(length: u64) -> u64 {
    (24 + length + 1).next_multiple_of(8)
}

/// The request for an array's slots and hash index.
pub fn array_data(capacity: u64, is_packed: bool) -> u64 {
    if is_packed { capacity * ZVAL + 8 } else { capacity * (BUCKET + 8) }
}

/// The request for a plain object with this many property slots.
pub fn object(slots: u64) -> u64 {
    40 + slots * ZVAL
}

#[cfg(test)]
mod tests {
    use super::allocated;

    #[test]
    fn requests_round_up_to_bins_then_pages() {
        let rounded = [1, 33, 65, 129, 136, 320, 321, 2561, 3073, 16_392].map(allocated);
        assert_eq!(rounded, [8, 40, 80, 160, 160, 320, 384, 3072, 4096, 20_480]);
    }
}
