//! Scalar multiplication on P-256, by a kernel that Mumford generates.

use std::os::raw::c_int;

/// A point in SEC1's compressed form. The neutral element is all zeros.
pub type Point = [u8; 33];

#[derive(Debug, PartialEq)]
pub struct NotAPoint;

extern "C" {
    fn p256_kernel_multiply(out: *mut u8, point: *const u8, k: *const u8, len: usize) -> c_int;
}

/// The point times a big-endian scalar, in time that does not depend on the scalar's value.
pub fn multiply(point: &Point, k: &[u8]) -> Result<Point, NotAPoint> {
    let mut out = [0; 33];
    // SAFETY: the kernel reads and writes 33 bytes of each point, and reads `k.len()` of `k`.
    match unsafe { p256_kernel_multiply(out.as_mut_ptr(), point.as_ptr(), k.as_ptr(), k.len()) } {
        0 => Ok(out),
        _ => Err(NotAPoint),
    }
}
