/* What timings are compared with. Each function returns nanoseconds. */
#include <stddef.h>
#include <stdint.h>
#include <time.h>

static double now(void)
{
    struct timespec t;

    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

/* A chain of 8 * rounds additions of registers: one cycle each on any CPU that matters. */
double time_cycles(size_t rounds)
{
    size_t sum = 0, step = rounds;
    double start = now();

#define LINK sum += step; __asm__ volatile("" : "+r"(sum), "+r"(step));
    while (rounds-- > 0) {
        LINK LINK LINK LINK LINK LINK LINK LINK
    }
    return now() - start;
}

typedef int x25519(uint8_t *r, const uint8_t *k, const uint8_t *a);

/* libsodium's crypto_scalarmult on `count` scalars, each on the result of the one before. */
double time_x25519(x25519 *multiply, const uint8_t *k, size_t count)
{
    uint8_t points[2][32] = {{9}};
    double start = now();

    for (size_t i = 0; i < count; i++)
        if (multiply(points[~i & 1], k + 32 * i, points[i & 1]) != 0)
            return -1;
    return now() - start;
}

/* GMP's mpn_mul_n and mpn_redc_1, and what finishes a product after them. */
typedef unsigned long limb;
typedef struct {
    void (*mul_n)(limb *r, const limb *a, const limb *b, long n);
    limb (*redc_1)(limb *r, limb *t, const limb *p, long n, limb pinv);
    limb (*sub_n)(limb *r, const limb *a, const limb *b, long n);
} gmp;

#define LANES 8
#define MAX_LIMBS 32

/* a[i] = a[i] * b[i] / R mod p, `rounds` times on each of LANES elements of n limbs. As in GMP's
 * own powering, results are only kept below R, which spares it a comparison. */
double time_gmp(const gmp *mpn, limb *a, const limb *b, const limb *p, long n, limb pinv,
                size_t rounds)
{
    limb product[2 * MAX_LIMBS];
    double start = now();

    while (rounds-- > 0) {
        for (long at = 0; at < LANES * n; at += n) {
            mpn->mul_n(product, a + at, b + at, n);
            if (mpn->redc_1(a + at, product, p, n, pinv))
                mpn->sub_n(a + at, a + at, p, n);
        }
    }
    return now() - start;
}
