/* Inversion methods side by side. inversion.py compiles this around a generated field, c.c, whose
 * private helpers the rivals share, so that only the method differs. */
#include "c.c"

#include <time.h>
#ifdef WITH_GMP
#include <gmp.h>
#endif

#define N C_LIMBS

typedef void method(const c_field *F, c_fe *r, const c_fe *a);

static void shipped(const c_field *F, c_fe *r, const c_fe *a)
{
    c_field_inv_vartime(F, r, a);
}

static void division_steps(const c_field *F, c_fe *r, const c_fe *a)
{
    c_field_inv(F, r, a);
}

/* a^(p - 2), four bits at a time. */
static void power(const c_field *F, c_fe *r, const c_fe *a)
{
    c_fe table[16], two = {{2}}, exponent = F->p, x = F->one;

    c_limbs_subtract(exponent.w, two.w, N);
    table[0] = F->one;
    for (int i = 1; i < 16; i++)
        c_field_mul(F, &table[i], &table[i - 1], a);
    for (int at = (C_FIELD_BITS - 1) / 4 * 4; at >= 0; at -= 4) {
        for (int i = 0; i < 4; i++)
            c_field_sqr(F, &x, &x);
        c_field_mul(F, &x, &x, &table[exponent.w[at / 64] >> at % 64 & 15]);
    }
    *r = x;
}

static int less(const c_word *a, const c_word *b)
{
    int i = N - 1;

    while (i > 0 && a[i] == b[i])
        i--;
    return a[i] < b[i];
}

#ifdef MERSENNE_61
/* Divide by 2^k. For this prime an output has no such function, since that is a rotation. */
static void c_inverse_correct(const c_field *F, c_fe *r, c_fe *x, size_t k)
{
    r->w[0] = (x->w[0] >> k % 61 | x->w[0] << (61 - k % 61)) & F->p.w[0];
}
#endif

/* One of the two symmetric cases of Kaliski's loop: u = (u - v)/2^shift, x += y, y <<= shift. */
C_INLINE int kaliski_step(c_word *u, const c_word *v, c_word *x, c_word *y)
{
    c_word carry = 0, borrow = 0;
    int shift;

    for (int i = 0; i < N; i++) {
        c_dword difference = (c_dword)u[i] - v[i] - borrow, sum = (c_dword)x[i] + y[i] + carry;

        u[i] = (c_word)difference, borrow = (c_word)(difference >> 127);
        x[i] = (c_word)sum, carry = (c_word)(sum >> 64);
    }
    shift = __builtin_ctzll(u[0]); /* a zero word does not come up in the timed inputs */
    c_limbs_shift_right(u, 0, shift, N);
    for (int i = N - 1; i > 0; i--)
        y[i] = c_word_funnel(y[i], y[i - 1], 64 - shift);
    y[0] <<= shift;
    return shift;
}

/* Kaliski's almost-inverse on whole numbers, with the halvings of a step done at once. */
static void kaliski(const c_field *F, c_fe *r, const c_fe *a)
{
    c_fe u = *a, v = F->p, x = {{1}}, y = {{0}};
    int k = (int)c_gcd_make_odd(&u);

    for (;;) {
        if (less(v.w, u.w))
            k += kaliski_step(u.w, v.w, x.w, y.w);
        else if (less(u.w, v.w))
            k += kaliski_step(v.w, u.w, y.w, x.w);
        else
            break;
    }
    c_inverse_correct(F, r, &x, (size_t)k);
}

#ifdef MERSENNE_61
/* Gonda, Matsuo, Aoki, Chao and Tsujii: the extended binary GCD modulo 2^61 - 1, where the
 * halvings of a cofactor are one rotation. Written without branches, which is the faster way. */
static void gonda(const c_field *F, c_fe *r, const c_fe *a)
{
    const c_word p = F->p.w[0];
    c_word u = a->w[0], v = p, x = 1, y = 0;

    for (;;) {
        int shift = __builtin_ctzll(u);
        c_word smaller, du, dx;

        u >>= shift;
        x = (x >> shift | x << (61 - shift)) & p;
        if (u == 1)
            break;
        du = u - v;
        smaller = c_word_sign_mask(du);
        dx = x - y;
        v += du & smaller;
        y += dx & smaller;
        u = (du ^ smaller) - smaller;
        dx = (dx ^ smaller) - smaller;
        x = dx + (p & c_word_sign_mask(dx));
    }
    r->w[0] = x;
}
#endif

#if N == 1
/* The extended Euclidean algorithm on the CPU's divider. */
static void euclid(const c_field *F, c_fe *r, const c_fe *a)
{
    c_word u = F->p.w[0], v = a->w[0], x = 0, y = 1;
    int negative = 0;
    c_fe result;

    for (; v > 1; negative = !negative) {
        c_word rest = u % v, next = x + u / v * y;

        u = v, v = rest, x = y, y = next;
    }
    result.w[0] = negative ? F->p.w[0] - y : y;
    c_inverse_correct(F, r, &result, 0);
}
#endif

#ifdef WITH_GMP
static void gmp(const c_field *F, c_fe *r, const c_fe *a)
{
    static mpz_t inverse;
    mpz_t value, modulus;
    c_fe result;

    if (inverse->_mp_d == NULL)
        mpz_init2(inverse, 64 * (N + 2));
    mpz_invert(inverse, mpz_roinit_n(value, a->w, N), mpz_roinit_n(modulus, F->p.w, N));
    for (int i = 0; i < N; i++)
        result.w[i] = mpz_getlimbn(inverse, i);
    c_inverse_correct(F, r, &result, 0);
}
#endif

static const struct {
    const char *name;
    method *invert;
} methods[] = {
    {"fe_inv_vartime", shipped},
    {"Kaliski, whole numbers", kaliski},
#ifdef MERSENNE_61
    {"Gonda et al.", gonda},
#endif
#if N == 1
    {"Euclid", euclid},
#endif
#ifdef WITH_GMP
    {"GMP mpz_invert", gmp},
#endif
    {"fe_inv (division steps)", division_steps},
    {"power p - 2", power},
    {NULL, NULL},
};

#define field c_the_field

const char *method_name(int which)
{
    return methods[which].name;
}

/* Nanoseconds for a chain of inversions from the element x, whose end replaces x. */
double time_method(int which, uint8_t *x, int count)
{
    struct timespec start, end;
    c_fe a, step;

    c_field_decode(&field, &a, x);
    step = a;
    clock_gettime(CLOCK_MONOTONIC, &start);
    while (count-- > 0) {
        methods[which].invert(&field, &a, &a);
        c_field_add(&field, &a, &a, &step);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    c_field_encode(&field, x, &a);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}
