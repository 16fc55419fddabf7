/* ---- Inversion in constant time, by Bernstein and Yang's division steps ----
 *
 * A step acts on (delta, f, g), f odd, and starts from (1/2, p, a):
 *
 *     g odd and delta > 0:  (1 - delta, g, (g - f)/2)
 *     otherwise:            (1 + delta, f, (g + (g mod 2) f)/2)
 *
 * For b-bit inputs, g is 0 and f is +-gcd(p, a) after (9437 b + 1)/4096 steps, and both then
 * stay: this is the bound that s2n-bignum proves in HOL Light.
 *
 * The low bits alone decide a run of steps, so each run is done on single words and recorded as
 * a matrix, which is then applied to the full numbers. Signed values are in two's complement.
 */

#define MF_DIVSTEPS_HALF (MF_WORD_BITS / 2 - 2)
#define MF_DIVSTEPS_RUN (2 * MF_DIVSTEPS_HALF)
#define MF_DIVSTEPS_TOTAL (9437L * MF_FIELD_BITS / 4096 + 1)

/* MF_DIVSTEPS_HALF steps on the low words of f and g; m takes (f, g) to 2^steps times their new
 * values. zeta is -delta - 1/2. Both entries of a row of m share one word until the end. */
MF_INLINE void mf_divsteps_half(mf_word m[2][2], mf_word *zeta, mf_word *f, mf_word *g)
{
    const mf_word half = (mf_word)1 << MF_WORD_BITS / 2, sign = half >> 1;
    mf_word row[2] = {1, half};

    for (int step = 0; step < MF_DIVSTEPS_HALF; step++) {
        mf_word positive = mf_word_sign_mask(*zeta);
        mf_word odd = mf_word_barrier(0 - (*g & 1));
        mf_word exchange = odd & positive;

        *g += ((*f ^ positive) - positive) & odd;
        row[1] += ((row[0] ^ positive) - positive) & odd;
        *f += *g & exchange;
        row[0] += row[1] & exchange;
        *g >>= 1;
        row[0] <<= 1;
        *zeta = (*zeta ^ exchange) - 1;
    }
    for (int i = 0; i < 2; i++) {
        m[i][0] = ((row[i] + sign) & (half - 1)) - sign;
        m[i][1] = (((row[i] + sign) >> MF_WORD_BITS / 2) ^ sign) - sign;
    }
}

/* The matrix of MF_DIVSTEPS_RUN steps. In each row, the magnitudes add up to at most 2^steps. */
MF_INLINE void mf_divsteps_run(mf_word m[2][2], mf_word *zeta, mf_word f, mf_word g)
{
    mf_word first[2][2], second[2][2];

    mf_divsteps_half(first, zeta, &f, &g);
    mf_divsteps_half(second, zeta, &f, &g);
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++)
            m[i][j] = second[i][0] * first[0][j] + second[i][1] * first[1][j];
}

/* r = row[0]*a + row[1]*b, all signed, in MF_LIMBS + 1 words. Uses -m*a = m*~a + m. */
MF_INLINE void mf_divsteps_combine(mf_word *r, const mf_word *row, const mf_word *a,
                                   const mf_word *b)
{
    mf_word sign_a = mf_word_sign_mask(row[0]), size_a = (row[0] ^ sign_a) - sign_a;
    mf_word sign_b = mf_word_sign_mask(row[1]), size_b = (row[1] ^ sign_b) - sign_b;
    mf_word carry_a = size_a & sign_a, carry_b = size_b & sign_b;

    MF_LIMBS_UNROLL
    for (int i = 0; i <= MF_LIMBS; i++) {
        mf_word part = mf_limb_mul_add(&carry_a, a[i] ^ sign_a, size_a, 0);
        r[i] = mf_limb_mul_add(&carry_b, b[i] ^ sign_b, size_b, part);
    }
}

/* r = t / 2^MF_DIVSTEPS_RUN, signed. */
MF_INLINE void mf_divsteps_shift(mf_word *r, const mf_word *t)
{
    mf_limbs_shift_down(r, t, mf_word_sign_mask(t[MF_LIMBS]), MF_DIVSTEPS_RUN, MF_LIMBS + 1);
}

/* r = t / 2^MF_DIVSTEPS_RUN mod p, with -p <= r <= p. Requires |t| <= 2^MF_DIVSTEPS_RUN * p. */
MF_INLINE void mf_divsteps_shift_mod(const mf_field *F, mf_word *r, mf_word *t)
{
    const mf_word run = (mf_word)1 << MF_DIVSTEPS_RUN;
    mf_word multiple = t[0] * F->pinv & (run - 1), positive = ~mf_word_sign_mask(t[MF_LIMBS]);
    mf_word lowered[MF_LIMBS + 1];

    t[MF_LIMBS] += mf_limbs_add_product(t, F->p.w, multiple, MF_LIMBS);
    mf_divsteps_shift(r, t);
    lowered[MF_LIMBS] = mf_limbs_sub(lowered, r, F->p.w, MF_LIMBS);
    lowered[MF_LIMBS] += r[MF_LIMBS];
    mf_limbs_select(r, lowered, positive, MF_LIMBS + 1);
}

/* r = 1/a, and 0 for a = 0. Throughout, d*a = f*R^2 and e*a = g*R^2 modulo p. */
MF_UNUSED static void mf_field_inv(const mf_field *F, mf_fe *r, const mf_fe *a)
{
    mf_word f[MF_LIMBS + 1] = {0}, g[MF_LIMBS + 1] = {0}, s[MF_LIMBS + 1], t[MF_LIMBS + 1];
    mf_word d[MF_LIMBS + 1] = {0}, e[MF_LIMBS + 1] = {0}, m[2][2], zeta = (mf_word)-1, below_p;
    mf_fe result, other;

    for (int i = 0; i < MF_LIMBS; i++) {
        f[i] = F->p.w[i];
        g[i] = a->w[i];
        e[i] = F->r2.w[i];
    }
    for (long done = 0; done < MF_DIVSTEPS_TOTAL; done += MF_DIVSTEPS_RUN) {
        mf_divsteps_run(m, &zeta, f[0], g[0]);
        mf_divsteps_combine(s, m[0], f, g);
        mf_divsteps_combine(t, m[1], f, g);
        mf_divsteps_shift(f, s);
        mf_divsteps_shift(g, t);
        mf_divsteps_combine(s, m[0], d, e);
        mf_divsteps_combine(t, m[1], d, e);
        mf_divsteps_shift_mod(F, d, s);
        mf_divsteps_shift_mod(F, e, t);
    }
    mf_limbs_add(result.w, d, F->p.w, mf_word_sign_mask(d[MF_LIMBS]), MF_LIMBS);
    below_p = mf_limbs_sub(other.w, result.w, F->p.w, MF_LIMBS);
    mf_limbs_select(result.w, other.w, ~below_p, MF_LIMBS);
    mf_field_neg(F, &other, &result);
    mf_limbs_select(result.w, other.w, mf_word_sign_mask(f[MF_LIMBS]), MF_LIMBS);
    *r = result;
}
