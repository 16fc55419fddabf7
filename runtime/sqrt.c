/* ---- Squares and their roots, in variable time ---- */

/* 1 for a square other than 0, -1 for a non-square, 0 for 0. R is a square, so it can stay. */
MF_UNUSED static int mf_field_legendre_vartime(const mf_field *F, const mf_fe *a)
{
    mf_gcd_pair pair;
    mf_word flips, m[2][2];

    if (mf_field_is_zero(F, a))
        return 0;
    flips = mf_gcd_symbol_of_two(mf_gcd_start(F, &pair, a), F->p.w[0]) & 2;
    for (int n = MF_LIMBS; n > 0; n--) {
        while (mf_gcd_continues(&pair, n)) {
            if (mf_gcd_advance(&pair, n, m, &flips) == 0) {
                mf_word reciprocity = pair.a[0] & pair.b[0] & 2;
                int shift = mf_gcd_step(&pair);

                if ((shift < 0) != (flips & 1)) /* the number that stays becomes the modulus */
                    flips ^= reciprocity | 1;
                flips ^= mf_gcd_symbol_of_two(shift, shift < 0 ? pair.a[0] : pair.b[0]) & 2;
            }
        }
    }
    return mf_limbs_bits_vartime(pair.a, MF_LIMBS) == 1 ? 1 - (int)(flips & 2) : 0;
}

MF_INLINE int mf_sqrt_bit_of_p(const mf_field *F, int i)
{
    return (int)(F->p.w[i / MF_WORD_BITS] >> i % MF_WORD_BITS & 1);
}

/* r = a^((p + 1)/4), for p = 3 mod 4: a times the power by the bits of p above the lowest two. */
MF_UNUSED static void mf_sqrt_by_power(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    int i = mf_limbs_bits_vartime(F->p.w, MF_LIMBS);
    mf_fe powers[8];

    powers[0] = *r = F->one;
    for (int j = 1; j < 8; j++)
        mf_field_mul(F, &powers[j], &powers[j - 1], a);
    while (i > 2) {
        int digit = 0;

        for (int j = 0; j < 3 && i > 2; j++) {
            mf_field_sqr(F, r, r);
            digit = 2 * digit + mf_sqrt_bit_of_p(F, --i);
        }
        if (digit)
            mf_field_mul(F, r, r, &powers[digit]);
    }
    mf_field_mul(F, r, r, a);
}

/* A root of the square a, for p = 1 mod 4, by Mueller's method, whatever power of 2 divides
 * p - 1: if a*t^2 - 4 is no square, the Lucas number V_((p - 1)/4) of a*t^2 - 2 is t*sqrt(a).
 * Half of all t serve. The search is bounded because p might be composite. */
MF_UNUSED static void mf_sqrt_by_lucas(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_fe two, t, trace, v[2];
    uint64_t state = 0;
    int tries = 256;

    mf_field_add(F, &two, &F->one, &F->one);
    do {
        mf_field_random_vartime(F, &t, &state);
        mf_field_sqr(F, &trace, &t);
        mf_field_mul(F, &trace, &trace, a);
        mf_field_sub(F, &trace, &trace, &two);
        mf_field_sub(F, &v[0], &trace, &two);
    } while (mf_field_legendre_vartime(F, &v[0]) != -1 && --tries > 0);

    v[0] = two;
    v[1] = trace;
    for (int i = mf_limbs_bits_vartime(F->p.w, MF_LIMBS) - 1; i >= 2; i--) {
        int bit = mf_sqrt_bit_of_p(F, i);

        mf_field_mul(F, &v[!bit], &v[0], &v[1]);
        mf_field_sub(F, &v[!bit], &v[!bit], &trace);
        mf_field_sqr(F, &v[bit], &v[bit]);
        mf_field_sub(F, &v[bit], &v[bit], &two);
    }
    mf_field_inv_vartime(F, &t, &t);
    mf_field_mul(F, r, &v[0], &t);
}

MF_INLINE int mf_field_is_odd(const mf_field *F, const mf_fe *a)
{
    mf_fe integer;

    mf_field_to_integer(F, &integer, a);
    return (int)(integer.w[0] & 1);
}

/* r = the even square root of a, and 0 is returned; or MF_ERROR_NOT_SQUARE, with r = 0. */
MF_UNUSED static int mf_field_sqrt_vartime(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_fe root = {{0}}, square;

    if (mf_field_legendre_vartime(F, a) == 1) {
        if (F->p.w[0] & 2)
            mf_sqrt_by_power(F, &root, a);
        else
            mf_sqrt_by_lucas(F, &root, a);
    }
    mf_field_sqr(F, &square, &root);
    if (!mf_field_equal(F, &square, a)) {
        *r = mf_field_zero;
        return MF_ERROR_NOT_SQUARE;
    }
    if (mf_field_is_odd(F, &root))
        mf_field_neg(F, &root, &root);
    *r = root;
    return 0;
}
