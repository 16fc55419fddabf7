// Package p256 multiplies points of P-256, by a kernel that Mumford generates.
package p256

//go:generate mumford generate P-256 -o build --prefix p256 --static --only decompress,mul,compress

// #include "build/p256.c"
import "C"

import "errors"

// Point is in SEC1's compressed form. The neutral element is all zeros.
type Point [C.P256_COMPRESSED_BYTES]byte

// ErrNotAPoint says that the bytes are not those of a point of the curve.
var ErrNotAPoint = errors.New("p256: not a point of the curve")

// Multiply returns the point times a big-endian scalar, in time that does not depend on k.
func Multiply(point Point, k [32]byte) (Point, error) {
	var a C.p256_point
	var out Point
	if C.p256_decompress(&a, (*C.uint8_t)(&point[0])) != 0 {
		return out, ErrNotAPoint
	}
	C.p256_mul(&a, &a, (*C.uint8_t)(&k[0]), C.size_t(len(k)))
	C.p256_compress((*C.uint8_t)(&out[0]), &a)
	return out, nil
}
