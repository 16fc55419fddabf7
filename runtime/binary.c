/* ---- The rest of a binary field. Constant time unless named _vartime. ---- */

/* The sum of the conjugates of a: 0 or 1. */
MF_UNUSED static int mf_field_trace(const mf_field *F, const mf_fe *a)
{
    mf_word bits = 0;

    for (int i = 0; i < MF_LIMBS; i++)
        bits ^= a->w[i] & F->traces.w[i];
    for (int shift = MF_WORD_BITS / 2; shift > 0; shift /= 2)
        bits ^= bits >> shift;
    return (int)(bits & 1);
}

/* The even bits of a, side by side. */
MF_INLINE mf_word mf_word_even_bits(mf_word a)
{
    a &= (mf_word)0x5555555555555555u;
    a = (a | a >> 1) & (mf_word)0x3333333333333333u;
    a = (a | a >> 2) & (mf_word)0x0f0f0f0f0f0f0f0fu;
    a = (a | a >> 4) & (mf_word)0x00ff00ff00ff00ffu;
    a = (a | a >> 8) & (mf_word)0x0000ffff0000ffffu;
    return (a | a >> 16) & ~(mf_word)0 >> MF_WORD_BITS / 2;
}

/* With a = even^2 + t*odd^2, the root is even + sqrt(t)*odd. */
MF_UNUSED static void mf_field_sqrt(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_fe even = {{0}}, odd = {{0}};

    for (int i = 0; i < MF_LIMBS; i++) {
        even.w[i / 2] |= mf_word_even_bits(a->w[i]) << i % 2 * (MF_WORD_BITS / 2);
        odd.w[i / 2] |= mf_word_even_bits(a->w[i] >> 1) << i % 2 * (MF_WORD_BITS / 2);
    }
    mf_field_mul(F, &odd, &odd, &F->root);
    mf_field_add(F, r, &even, &odd);
}

MF_UNUSED static int mf_field_sqrt_vartime(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_field_sqrt(F, r, a);
    return 0;
}

MF_INLINE int mf_field_is_odd(const mf_field *F, const mf_fe *a)
{
    (void)F;
    return (int)(a->w[0] & 1);
}

#if MF_FIELD_BITS % 2
/* r = a + a^4 + a^16 + ..., with (m + 1)/2 terms, whose number doubles in each round. */
MF_UNUSED static void mf_field_half_trace(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    const int all = (MF_FIELD_BITS + 1) / 2;
    mf_fe sum = *a, upper;

    for (int bit = mf_word_top_bit_vartime((mf_word)all) - 1; bit >= 0; bit--) {
        mf_field_squares(F, &upper, &sum, 2 * (all >> (bit + 1)));
        mf_field_add(F, &sum, &sum, &upper);
        if (all >> bit & 1) {
            mf_field_squares(F, &sum, &sum, 2);
            mf_field_add(F, &sum, &sum, a);
        }
    }
    *r = sum;
}
#endif

/* r = the even root of r^2 + r = a, and 0 is returned; or MF_ERROR_NOT_SQUARE, with r = 0. */
MF_UNUSED static int mf_field_solve_vartime(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_fe root = {{0}};
    int status = mf_field_trace(F, a) ? MF_ERROR_NOT_SQUARE : 0;

#if MF_FIELD_BITS % 2
    if (status == 0)
        mf_field_half_trace(F, &root, a);
#else
    /* Hilbert's theorem 90, with an element of trace 1. */
    mf_fe partial = *a, term;

    for (int i = 1; status == 0 && i < MF_FIELD_BITS; i++) {
        mf_field_sqr(F, &root, &root);
        mf_field_sqr(F, &partial, &partial);
        mf_field_mul(F, &term, &partial, &F->trace_one);
        mf_field_add(F, &root, &root, &term);
        mf_field_add(F, &partial, &partial, a);
    }
#endif
    root.w[0] &= ~(mf_word)1;
    *r = root;
    return status;
}

/* r = 1/a, and 0 for 0: the square of a^(2^(m - 1) - 1), by Itoh and Tsujii's chain. */
MF_NOINLINE MF_UNUSED static void mf_field_inv(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    const int all = MF_FIELD_BITS > 1 ? MF_FIELD_BITS - 1 : 1;
    mf_fe power = *a, upper;

    for (int bit = mf_word_top_bit_vartime((mf_word)all) - 1; bit >= 0; bit--) {
        mf_field_squares(F, &upper, &power, all >> (bit + 1));
        mf_field_mul(F, &power, &power, &upper);
        if (all >> bit & 1) {
            mf_field_sqr(F, &power, &power);
            mf_field_mul(F, &power, &power, a);
        }
    }
    mf_field_sqr(F, r, &power);
}
