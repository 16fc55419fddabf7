/* ---- Equations modulo a small monic polynomial, over GF(2^m). Variable time. ---- */

/* a = a^(2^count) mod u; and if sum is given, it gains each value of a before its squaring. */
MF_UNUSED static void mf_residue_square(const mf_field *F, mf_poly *a, mf_poly *sum, int count,
                                        const mf_poly *u)
{
    for (; count > 0 && a->size > 0; count--) {
        if (sum)
            mf_poly_add(F, sum, sum, 1, a);
        for (int i = a->size - 1; i >= 0; i--) {
            mf_field_sqr(F, &a->c[2 * i], &a->c[i]);
            a->c[2 * i + 1] = mf_field_zero;
        }
        a->size = 2 * a->size - 1;
        mf_poly_reduce(F, NULL, a, u);
    }
}

/* r = a to the power of the field's size, mod u. */
MF_UNUSED static void mf_residue_frobenius(const mf_field *F, mf_poly *r, const mf_poly *a,
                                           const mf_poly *u)
{
    *r = *a;
    mf_residue_square(F, r, NULL, MF_FIELD_BITS, u);
}

/* r = the trace of t*x, mod u, which shares about half of the roots of u. */
MF_UNUSED static void mf_residue_splitter(const mf_field *F, mf_poly *r, const mf_fe *t,
                                          const mf_poly *u)
{
    mf_poly term = {2, {mf_field_zero, *t}};

    mf_poly_trim(F, &term, 2);
    r->size = 0;
    mf_residue_square(F, &term, r, MF_FIELD_BITS, u);
}

/* Whether the quadratic u has a factor x + r. */
MF_UNUSED static int mf_residue_factor(const mf_field *F, mf_fe *r, const mf_poly *u)
{
    if (mf_field_is_zero(F, &u->c[1])) {
        mf_field_sqrt(F, r, &u->c[0]);
        return 1;
    }
    mf_field_inv_vartime(F, r, &u->c[1]);
    mf_field_sqr(F, r, r);
    mf_field_mul(F, r, r, &u->c[0]);
    if (mf_field_solve_vartime(F, r, r) != 0)
        return 0;
    mf_field_mul(F, r, r, &u->c[1]);
    return 1;
}

/* Whether adding a constant makes z a root of z^2 + z + c mod q. Requires that sum is constant. */
MF_UNUSED static int mf_residue_complete(const mf_field *F, mf_poly *z, const mf_poly *c,
                                         const mf_poly *q)
{
    mf_poly rest = *c, square = *z;
    mf_fe constant;

    mf_residue_square(F, &square, &rest, 1, q);
    mf_poly_add(F, &rest, &rest, 1, &square);
    if (mf_field_solve_vartime(F, &constant, rest.size ? &rest.c[0] : &mf_field_zero) != 0)
        return 0;
    mf_poly_set(F, &rest, &constant, 1);
    mf_poly_add(F, z, z, 1, &rest);
    return 1;
}

/* Whether z^2 + z = c mod the irreducible q for some z.
 *
 * In degree 2 the coefficient of x has an equation of its own. In degree 3 the sum z of c^(2^i),
 * for m <= i < 2m, makes z^2 + z + c the trace of c, which is a constant.
 */
MF_UNUSED static int mf_residue_solve(const mf_field *F, mf_poly *z, const mf_poly *c,
                                      const mf_poly *q)
{
    mf_poly term;
    mf_fe root, inverse;

    z->size = 0;
    if (MF_GENUS == 3 && q->size == 4) {
        mf_residue_frobenius(F, &term, c, q);
        mf_residue_square(F, &term, z, MF_FIELD_BITS, q);
    }
    if (q->size != 3)
        return mf_residue_complete(F, z, c, q);
    mf_field_mul(F, &root, c->size == 2 ? &c->c[1] : &mf_field_zero, &q->c[1]);
    if (mf_field_solve_vartime(F, &root, &root) != 0)
        return 0;
    mf_field_inv_vartime(F, &inverse, &q->c[1]);
    for (int i = 0; i < 2; i++) {
        z->c[0] = mf_field_zero;
        mf_field_mul(F, &z->c[1], &root, &inverse);
        mf_poly_trim(F, z, 2);
        if (mf_residue_complete(F, z, c, q))
            return 1;
        mf_field_add(F, &root, &root, &F->one);
    }
    return 0;
}

/* Whether the irreducible q divides f + h*v + v^2 for some v. */
MF_UNUSED static int mf_residue_above(const mf_curve *C, mf_poly *v, const mf_poly *q)
{
    const mf_field *F = &C->field;
    mf_poly c, h, unit, inverse;

    mf_poly_set(F, &c, C->f, 2 * MF_GENUS + 2);
    mf_poly_reduce(F, NULL, &c, q);
    mf_poly_set(F, &h, C->h, MF_GENUS + 1);
    mf_poly_reduce(F, NULL, &h, q);
    if (h.size == 0) {
        *v = c;
        mf_residue_square(F, v, NULL, MF_FIELD_BITS * (q->size - 1) - 1, q);
        return 1;
    }
    mf_poly_gcd(F, &unit, &inverse, &h, q);
    mf_poly_divide(F, &inverse, &unit);
    mf_residue_square(F, &inverse, NULL, 1, q);
    mf_poly_mul(F, &c, &c, &inverse);
    mf_poly_reduce(F, NULL, &c, q);
    if (!mf_residue_solve(F, v, &c, q))
        return 0;
    mf_poly_mul(F, v, v, &h);
    mf_poly_reduce(F, NULL, v, q);
    return 1;
}
