/* Timed loops around one output, which is made with --static so that a field's functions inline.
 * Each returns nanoseconds. */
#include <time.h>

#include "c.c"

#define LANES 8

static double now(void)
{
    struct timespec t;

    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

#ifdef C_POINT_BYTES
/* Multiplies the encoded point in place, by each of `count` scalars. */
double time_multiples(uint8_t *point, const uint8_t *k, size_t length, size_t count)
{
    c_point a;
    double start, end;

    c_decode(&a, point);
    start = now();
    for (size_t i = 0; i < count; i++)
        c_mul_vartime(&a, &a, k + i * length, length);
    end = now();
    c_encode(point, &a);
    return end - start;
}
#else
enum { ADD, MUL, INV };

/* The barrier keeps compilers from merging rounds, or from running the lanes as one vector. */
#define REPEAT(statement)                                        \
    while (rounds-- > 0)                                         \
        for (int i = 0; i < LANES; i++) {                        \
            statement;                                           \
            __asm__ volatile("" : : "r"(a), "r"(b) : "memory"); \
        }

/* `rounds` operations on each of LANES independent elements, in place. */
double time_field(uint8_t *elements, size_t operation, size_t rounds)
{
    c_fe a[LANES], b[LANES];
    double start, end;

    for (int i = 0; i < LANES; i++) {
        c_fe_decode(&a[i], elements + i * C_FIELD_BYTES);
        b[i] = a[i];
    }
    start = now();
    if (operation == ADD) {
        REPEAT(c_fe_add(&a[i], &a[i], &b[i]))
    } else if (operation == MUL) {
        REPEAT(c_fe_mul(&a[i], &a[i], &b[i]))
    } else {
        REPEAT(c_fe_inv_vartime(&a[i], &a[i]))
    }
    end = now();
    for (int i = 0; i < LANES; i++)
        c_fe_encode(elements + i * C_FIELD_BYTES, &a[i]);
    return end - start;
}

/* The same for GMP's mpz_invert, on numbers that stand `size` bytes apart. */
double time_gmp_inverses(int (*invert)(void *, void *, void *), char *a, size_t size, void *p)
{
    double start = now();

    for (int i = 0; i < LANES; i++)
        invert(a + i * size, a + i * size, p);
    return now() - start;
}
#endif
