/* ---- Equations modulo a small monic polynomial, for an odd p. Variable time. ---- */

MF_UNUSED static void mf_residue_mul(const mf_field *F, mf_poly *r, const mf_poly *a,
                                     const mf_poly *b, const mf_poly *u)
{
    mf_poly_mul(F, r, a, b);
    mf_poly_reduce(F, NULL, r, u);
}

/* r = a^(p >> shift) mod u. */
MF_UNUSED static void mf_residue_power(const mf_field *F, mf_poly *r, const mf_poly *a, int shift,
                                       const mf_poly *u)
{
    mf_poly base = *a;

    mf_poly_set(F, r, &F->one, 1);
    for (int i = mf_limbs_bits_vartime(F->p.w, MF_LIMBS) - 1; i >= shift; i--) {
        mf_residue_mul(F, r, r, r, u);
        if (mf_sqrt_bit_of_p(F, i))
            mf_residue_mul(F, r, r, &base, u);
    }
}

/* r = a to the power of the field's size, mod u. */
MF_UNUSED static void mf_residue_frobenius(const mf_field *F, mf_poly *r, const mf_poly *a,
                                           const mf_poly *u)
{
    mf_residue_power(F, r, a, 0, u);
}

/* r = (x + t)^((p - 1)/2) - 1 mod u, which shares about half of the roots of u. */
MF_UNUSED static void mf_residue_splitter(const mf_field *F, mf_poly *r, const mf_fe *t,
                                          const mf_poly *u)
{
    mf_poly term = {2, {*t, F->one}};

    mf_residue_power(F, r, &term, 1, u);
    mf_poly_set(F, &term, &F->one, 1);
    mf_poly_add(F, r, r, -1, &term);
}

/* r = a/2. */
MF_UNUSED static void mf_residue_half(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_word carry = mf_limbs_add(r->w, a->w, F->p.w, 0 - (a->w[0] & 1), MF_LIMBS);

    mf_limbs_shift_down(r->w, r->w, carry, 1, MF_LIMBS);
}

/* Whether the quadratic u has a factor x + r. */
MF_UNUSED static int mf_residue_factor(const mf_field *F, mf_fe *r, const mf_poly *u)
{
    mf_fe middle;

    mf_residue_half(F, &middle, &u->c[1]);
    mf_field_sqr(F, r, &middle);
    mf_field_sub(F, r, r, &u->c[0]);
    if (mf_field_sqrt_vartime(F, r, r) != 0)
        return 0;
    mf_field_add(F, r, r, &middle);
    return 1;
}

/* Whether some multiple v of t by a constant has v^2 = a mod q. Requires that t^2/a is constant. */
MF_UNUSED static int mf_residue_rescale(const mf_field *F, mf_poly *v, const mf_poly *t,
                                        const mf_poly *a, const mf_poly *q)
{
    mf_fe factor;

    mf_residue_mul(F, v, t, t, q);
    mf_poly_lead_inverse(F, &factor, v);
    mf_field_mul(F, &factor, &factor, &a->c[a->size - 1]);
    if (v->size != a->size || mf_field_sqrt_vartime(F, &factor, &factor) != 0)
        return 0;
    mf_poly_set(F, v, &factor, 1);
    mf_poly_mul(F, v, v, t);
    return 1;
}

/* Whether the irreducible q divides f - v^2 for some v.
 *
 * A root of a = f mod q is a constant times t, for any t with t^2/a constant. With N the norm of a,
 * t is a + sqrt(N) in degree 2, and a^(1 + p(p + 1)/2), whose square is a*N, in degree 3.
 */
MF_UNUSED static int mf_residue_above(const mf_curve *C, mf_poly *v, const mf_poly *q)
{
    const mf_field *F = &C->field;
    mf_poly a, t = {1, {F->one}};
    mf_fe root, term;

    mf_poly_set(F, &a, C->f, 2 * MF_GENUS + 2);
    mf_poly_reduce(F, NULL, &a, q);
    v->size = 0;
    if (a.size == 0)
        return 1;
    if (a.size == 1) {
        if (mf_residue_rescale(F, v, &t, &a, q))
            return 1;
        mf_residue_half(F, &t.c[0], &q->c[1]);
        t.c[t.size++] = F->one;
        return q->size == 3 && mf_residue_rescale(F, v, &t, &a, q);
    }
    if (MF_GENUS == 3 && q->size == 4) {
        mf_residue_power(F, &t, &a, 1, q);
        mf_residue_mul(F, &t, &t, &a, q);
        mf_residue_frobenius(F, &t, &t, q);
        mf_residue_mul(F, &t, &t, &a, q);
        return mf_residue_rescale(F, v, &t, &a, q);
    }
    mf_field_mul(F, &root, &a.c[1], &q->c[0]);
    mf_field_mul(F, &term, &a.c[0], &q->c[1]);
    mf_field_sub(F, &root, &root, &term);
    mf_field_mul(F, &root, &root, &a.c[1]);
    mf_field_sqr(F, &term, &a.c[0]);
    mf_field_add(F, &root, &root, &term);
    if (mf_field_sqrt_vartime(F, &root, &root) != 0)
        return 0;
    t = a;
    mf_field_add(F, &t.c[0], &a.c[0], &root);
    if (mf_residue_rescale(F, v, &t, &a, q))
        return 1;
    mf_field_sub(F, &t.c[0], &a.c[0], &root);
    return mf_residue_rescale(F, v, &t, &a, q);
}
