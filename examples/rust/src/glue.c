/* Only bytes cross the boundary, so Rust need not know the layout of a point. */
#include "p256.c"

int p256_kernel_multiply(uint8_t *out, const uint8_t *point, const uint8_t *k, size_t len)
{
    p256_point a;
    int status = p256_decompress(&a, point);

    p256_mul(&a, &a, k, len);
    p256_compress(out, &a);
    return status;
}
