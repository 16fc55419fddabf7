/* ---- Small polynomials, in variable time ----
 *
 * Results may alias operands. Sizes and loops stay bounded even if a composite modulus makes the
 * answers meaningless.
 */

#define MF_POLY_CAPACITY (4 * MF_GENUS + 1)

typedef struct {
    int size; /* the degree plus 1; places from here on are undefined */
    mf_fe c[MF_POLY_CAPACITY];
} mf_poly;

MF_UNUSED static void mf_poly_trim(const mf_field *F, mf_poly *r, int size)
{
    while (size > 0 && mf_field_is_zero(F, &r->c[size - 1]))
        size--;
    r->size = size;
}

MF_UNUSED static void mf_poly_set(const mf_field *F, mf_poly *r, const mf_fe *c, int size)
{
    for (int i = 0; i < size; i++)
        r->c[i] = c[i];
    mf_poly_trim(F, r, size);
}

/* r = a + b if the sign is positive, else a - b. */
MF_UNUSED static void mf_poly_add(const mf_field *F, mf_poly *r, const mf_poly *a, int sign,
                                  const mf_poly *b)
{
    int size = a->size > b->size ? a->size : b->size;

    for (int i = 0; i < size; i++) {
        const mf_fe *x = i < a->size ? &a->c[i] : &mf_field_zero;
        const mf_fe *y = i < b->size ? &b->c[i] : &mf_field_zero;

        if (sign > 0)
            mf_field_add(F, &r->c[i], x, y);
        else
            mf_field_sub(F, &r->c[i], x, y);
    }
    mf_poly_trim(F, r, size);
}

MF_UNUSED static void mf_poly_mul(const mf_field *F, mf_poly *r, const mf_poly *a, const mf_poly *b)
{
    int size = a->size && b->size ? a->size + b->size - 1 : 0;

    if (size > MF_POLY_CAPACITY)
        size = MF_POLY_CAPACITY;
    for (int k = size - 1; k >= 0; k--) { /* from the top, so that r may be an operand */
        mf_fe sum = {{0}}, term;

        for (int i = k < b->size ? 0 : k - b->size + 1; i <= k && i < a->size; i++) {
            mf_field_mul(F, &term, &a->c[i], &b->c[k - i]);
            mf_field_add(F, &sum, &sum, &term);
        }
        r->c[k] = sum;
    }
    mf_poly_trim(F, r, size);
}

/* r = 1 over the leading coefficient of a, or 0 for a = 0. */
MF_UNUSED static void mf_poly_lead_inverse(const mf_field *F, mf_fe *r, const mf_poly *a)
{
    *r = a->size ? a->c[a->size - 1] : mf_field_zero;
    if (!mf_field_equal(F, r, &F->one))
        mf_field_inv_vartime(F, r, r);
}

/* a = a mod b, and q = the quotient if q is given. a must not be b; b = 0 gives zeros. */
MF_UNUSED static void mf_poly_reduce(const mf_field *F, mf_poly *q, mf_poly *a, const mf_poly *b)
{
    int degree = b->size - 1, steps = degree >= 0 && a->size > degree ? a->size - degree : 0;
    mf_fe inverse, term;

    if (steps)
        mf_poly_lead_inverse(F, &inverse, b);
    for (int k = steps - 1; k >= 0; k--) { /* the quotient grows in the places that a vacates */
        mf_fe *factor = &a->c[k + degree];

        mf_field_mul(F, factor, factor, &inverse);
        for (int i = 0; i < degree; i++) {
            mf_field_mul(F, &term, factor, &b->c[i]);
            mf_field_sub(F, &a->c[k + i], &a->c[k + i], &term);
        }
    }
    if (q)
        mf_poly_set(F, q, steps ? &a->c[degree] : a->c, steps);
    mf_poly_trim(F, a, degree < 0 ? 0 : a->size - steps);
}

/* a = a div b. */
MF_UNUSED static void mf_poly_divide(const mf_field *F, mf_poly *a, const mf_poly *b)
{
    mf_poly rest = *a;

    mf_poly_reduce(F, a, &rest, b);
}

/* d = a greatest common divisor of a and b, not made monic; and if s is given, d = s*a mod b. */
MF_UNUSED static void mf_poly_gcd(const mf_field *F, mf_poly *d, mf_poly *s, const mf_poly *a,
                                  const mf_poly *b)
{
    mf_poly rest[2], factor[2], q;
    int i = 0;

    mf_poly_set(F, &rest[0], a->c, a->size);
    mf_poly_set(F, &rest[1], b->c, b->size);
    mf_poly_set(F, &factor[0], &F->one, 1);
    factor[1].size = 0;
    for (; rest[i].size != 1 && rest[!i].size > 0; i = !i) {
        mf_poly_reduce(F, &q, &rest[i], &rest[!i]);
        if (s) {
            mf_poly_mul(F, &q, &q, &factor[!i]);
            mf_poly_add(F, &factor[i], &factor[i], -1, &q);
        }
    }
    mf_poly_set(F, d, rest[i].c, rest[i].size);
    if (s)
        mf_poly_set(F, s, factor[i].c, factor[i].size);
}
