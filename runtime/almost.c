/* ---- Inversion in a binary field, in variable time ----
 *
 * This is the almost inverse of Schroeppel, Orman, O'Malley and Spatscheck, in rounds that look at
 * one word, as Bernstein and Yang's do. From f = the modulus and g = a, each step makes g even by
 * adding f, and divides it by t. Throughout, d*a = f*t^steps and e*a = g*t^steps. The bounds on the
 * degrees of f and g sum to 2m - 1 - steps, so in the end f = 1.
 */

/* So many steps on the low words. It takes (f, g) to (m[0]*f + m[1]*g, m[2]*f + m[3]*g)/t^steps.
 * `lead` is the bound on f's degree less that on g's; its new value is returned. */
MF_INLINE int mf_almost_round(mf_word *m, mf_word f, mf_word g, int lead, int steps)
{
    mf_word u = 1, v = 0, q = 0, r = 1, end = (mf_word)1 << steps;

    for (;;) {
        int zeros = mf_word_trailing_zeros_vartime(g | end), swap;

        g >>= zeros, end >>= zeros, u <<= zeros, v <<= zeros, lead += zeros;
        if (end == 1)
            break;
        swap = (int)mf_word_sign_mask((mf_word)-lead);
        lead = (lead ^ swap) - swap;
        g ^= f, q ^= u, r ^= v;
        f ^= g & (mf_word)swap, u ^= q & (mf_word)swap, v ^= r & (mf_word)swap;
    }
    m[0] = u, m[1] = v, m[2] = q, m[3] = r;
    return lead;
}

/* (x, y) = the matrix times (x, y), from n words to n + 1. */
MF_INLINE void mf_almost_apply(mf_word *x, mf_word *y, const mf_word *m, int n)
{
    mf_word carried[2] = {0, 0};

#if MF_HAS_PCLMUL || MF_HAS_PMULL
    if (mf_cpu_features() & (MF_CPU_PCLMUL | MF_CPU_PMULL)) {
        mf_twin upper = {m[0], m[1]}, lower = {m[2], m[3]}, carry = {0, 0};

        for (int i = 0; i < n; i++) {
            mf_twin both = {x[i], y[i]};
            mf_twin first = mf_twin_mul_00(upper, both) ^ mf_twin_mul_11(upper, both);
            mf_twin second = mf_twin_mul_00(lower, both) ^ mf_twin_mul_11(lower, both);

            both = MF_TWIN_PICK(first, 0, second, 0) ^ carry;
            carry = MF_TWIN_PICK(first, 1, second, 1);
            x[i] = both[0], y[i] = both[1];
        }
        x[n] = carry[0], y[n] = carry[1];
        return;
    }
#endif
    for (int i = 0; i < n; i++) {
        mf_word low[4], high[4];

        for (int j = 0; j < 4; j++)
            low[j] = mf_limb_clmul(&high[j], m[j], j % 2 ? y[i] : x[i]);
        x[i] = low[0] ^ low[1] ^ carried[0], carried[0] = high[0] ^ high[1];
        y[i] = low[2] ^ low[3] ^ carried[1], carried[1] = high[2] ^ high[3];
    }
    x[n] = carried[0], y[n] = carried[1];
}

/* r = 1/a, and 0 for 0. */
MF_NOINLINE MF_UNUSED static void mf_field_inv_vartime(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    enum { WORDS = MF_FIELD_BITS / MF_WORD_BITS + 1 };
    mf_word f[WORDS + 1] = {0}, g[WORDS + 1] = {0}, m[4];
    mf_word d[2 * MF_LIMBS + 1] = {0}, e[2 * MF_LIMBS + 1] = {1};
    int lead = 1, falling = WORDS, rising = 1;
    mf_fe_wide almost;

    if (MF_FIELD_BITS == 1) { /* the modulus may be t, which is not odd */
        *r = *a;
        return;
    }
    memcpy(f, F->p.w, sizeof F->p);
    f[WORDS - 1] |= (mf_word)1 << MF_FIELD_BITS % MF_WORD_BITS;
    memcpy(g, a->w, sizeof *a);
    for (int left = 2 * MF_FIELD_BITS - 1, steps; left > 0; left -= steps) {
        steps = left < MF_WORD_BITS ? left : MF_WORD_BITS - 1;
        lead = mf_almost_round(m, f[0], g[0], lead, steps);
        mf_almost_apply(f, g, m, falling);
        mf_limbs_shift_down(f, f, f[falling], steps, falling);
        mf_limbs_shift_down(g, g, g[falling], steps, falling);
        falling -= falling > 1 && !(f[falling - 1] | g[falling - 1]);
        mf_almost_apply(d, e, m, rising);
        rising += rising < 2 * MF_LIMBS && (d[rising] | e[rising]);
    }
    mf_limbs_shift_down(almost.w, d, 0, 1, 2 * MF_LIMBS); /* the last step left a factor t */
    mf_field_reduce(F, r, &almost);
    mf_field_mul(F, r, r, &F->unshift);
}
