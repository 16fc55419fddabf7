/* The order of the Jacobian of y^2 = f modulo each prime in a range, by baby steps and giant steps.
 *
 *     orders FIRST LAST f0 f1 f2 f3 f4 f5
 *
 * Each line has a prime and the order, or `?` if the group's exponent is too small to tell it.
 * Primes of bad reduction are left out. One library serves them all: its modulus is set at run time.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "jac.c"

#define LIMIT (1L << 24)
#define MOST 4096 /* candidates for one order */
#define ELEMENTS 24 /* that a candidate must send to zero, while it has rivals */

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);

    if (!memory) {
        perror("orders");
        exit(1);
    }
    return memory;
}

static void store(uint8_t *out, uint64_t value, int size)
{
    for (; size > 0; value >>= 8)
        out[--size] = (uint8_t)value;
}

/* r[i] = (first + i*step) * a for i < n. Each batch doubles the length of the list. */
static void progression(const jac_curve *c, jac_point *r, const jac_point *a, uint64_t first,
                        uint64_t step, size_t n)
{
    jac_point stride;
    uint8_t k[8];

    store(k, first, 8);
    jac_mul_vartime(c, &r[0], a, k, 8);
    store(k, step, 8);
    jac_mul_vartime(c, &stride, a, k, 8);
    for (size_t done = 1; done < n; done *= 2) {
        size_t count = done < n - done ? done : n - done;

        for (size_t i = 0; i < count; i++)
            r[done + i] = stride;
        jac_add_batch(c, r + done, r + done, r, count);
        jac_dbl(c, &stride, &stride);
    }
}

/* A hash of u, which a and -a share. */
static uint64_t key(const jac_point *a)
{
    return (a->u[0].w[0] + ((uint64_t)a->u[1].w[0] << 32) + a->weight) * 0x9e3779b97f4a7c15u >> 8;
}

/* Lists numbers among which is every N in [low, high] with N*a = 0; or returns 0 for too many. */
static size_t search(const jac_curve *c, uint64_t *found, const jac_point *a, uint64_t low,
                     uint64_t high)
{
    size_t m = (size_t)sqrt((double)(high - low) / 2) + 1, giants = (high - low) / (2 * m + 1) + 1;
    size_t slots = 4 * (m + 1), count = 0;
    jac_point *baby = allocate(m + 1 + giants, sizeof *baby), *giant = baby + m + 1;
    uint32_t *table = allocate(slots, sizeof *table); /* 1 + the index of a baby step */

    progression(c, baby, a, 0, 1, m + 1);
    progression(c, giant, a, low + m, 2 * m + 1, giants);
    for (size_t j = 0; j <= m; j++) {
        size_t at = key(&baby[j]) % slots;

        while (table[at])
            at = (at + 1) % slots;
        table[at] = (uint32_t)j + 1;
    }
    for (size_t i = 0; i < giants && count <= MOST - 2; i++) {
        uint64_t centre = low + m + i * (2 * m + 1), wanted = key(&giant[i]);

        for (size_t at = wanted % slots; table[at] && count <= MOST - 2; at = (at + 1) % slots) {
            size_t j = table[at] - 1;

            if (key(&baby[j]) == wanted && centre - j <= high)
                found[count++] = centre - j;
            if (key(&baby[j]) == wanted && j > 0 && centre + j <= high)
                found[count++] = centre + j;
        }
    }
    free(table);
    free(baby);
    return count <= MOST - 2 ? count : 0;
}

/* Keeps the candidates that send a to zero, and returns their number. */
static size_t sieve(const jac_curve *c, uint64_t *found, size_t count, const jac_point *a)
{
    static jac_point multiples[MOST];
    static uint8_t scalars[8 * MOST];
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        multiples[i] = *a;
        store(scalars + 8 * i, found[i], 8);
    }
    jac_mul_batch_vartime(c, multiples, multiples, scalars, 8, count);
    for (size_t i = 0; i < count; i++)
        if (multiples[i].weight == 0)
            found[kept++] = found[i];
    return kept;
}

/* The order is p^2 + 1 + a1*(p + 1) + a2. A count of the curve's points gives a1, which bounds a2. */
static size_t narrow(const jac_curve *c, uint64_t *found, size_t count, long p)
{
    double a1 = (double)-p, q = (double)p;
    size_t kept = 0;

    for (long x = 0; x < p; x++) {
        uint8_t bytes[JAC_FIELD_BYTES];
        jac_point a, opposite;

        store(bytes, (uint64_t)x, JAC_FIELD_BYTES);
        if (jac_lift_x(c, &a, bytes) == 0) {
            jac_neg(c, &opposite, &a);
            a1 += 2 - jac_equal(c, &a, &opposite);
        }
    }
    for (size_t i = 0; i < count; i++) {
        double a2 = (double)found[i] - (q * q + 1 + a1 * (q + 1));

        if (2 * fabs(a1) * sqrt(q) - 2 * q - 0.5 <= a2 && a2 <= a1 * a1 / 4 + 2 * q)
            found[kept++] = found[i];
    }
    return kept;
}

/* The order, or 0 if several numbers fit. */
static uint64_t order(const jac_curve *c, long p)
{
    static uint64_t found[MOST];
    uint64_t low = (uint64_t)pow(sqrt((double)p) - 1, 4), high = (uint64_t)pow(sqrt((double)p) + 1, 4);
    size_t count = 0;

    for (uint64_t seed = 0; seed < ELEMENTS && count != 1; seed++) {
        jac_point a;

        jac_from_seed(c, &a, seed);
        if (count == 0)
            count = search(c, found, &a, low, high + 1);
        count = sieve(c, found, count, &a);
    }
    if (count > 1)
        count = narrow(c, found, count, p);
    return count == 1 ? found[0] : 0;
}

static int is_odd_prime(long n)
{
    for (long d = 2; d * d <= n; d++)
        if (n % d == 0)
            return 0;
    return n > 2;
}

int main(int argc, char **argv)
{
    long numbers[8];

    for (int i = 0; i < 8; i++) {
        char *end = NULL;

        numbers[i] = argc == 9 ? strtol(argv[i + 1], &end, 10) : 0;
        if (!end || *end || labs(numbers[i]) > LIMIT) {
            fprintf(stderr, "usage: orders FIRST LAST f0 f1 f2 f3 f4 f5, each up to 2^24\n");
            return 2;
        }
    }
    for (long p = numbers[0]; p <= numbers[1]; p++) {
        uint8_t modulus[JAC_FIELD_BYTES], f[6 * JAC_FIELD_BYTES];
        jac_curve c;
        uint64_t n;

        if (!is_odd_prime(p))
            continue;
        store(modulus, (uint64_t)p, JAC_FIELD_BYTES);
        for (int i = 0; i < 6; i++)
            store(f + i * JAC_FIELD_BYTES, (uint64_t)((numbers[2 + i] % p + p) % p), JAC_FIELD_BYTES);
        if (jac_curve_init(&c, modulus, f) != 0)
            continue;
        n = order(&c, p);
        printf(n ? "%ld %llu\n" : "%ld ?\n", p, (unsigned long long)n);
    }
    return 0;
}
