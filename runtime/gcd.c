/* ---- The binary GCD, in variable time ----
 *
 * Of two odd numbers, a step replaces the larger by their difference without its trailing zeros.
 * As in Lehmer's method, a run of steps is done on the top and bottom words alone, for as long as
 * these decide it with certainty, and is recorded as a matrix.
 */

#define MF_GCD_RUN (MF_WORD_BITS - 3)    /* bits shifted out in a run; three low bits stay exact */
#define MF_GCD_MARGIN (2 * MF_WORD_BITS) /* each step adds under 1 to the error of a top word */
#define MF_GCD_ASM (MF_RUNTIME_X86_64 && MF_WORD_BITS == 64)

/* The numbers a and b, odd, and the count of their words that can still be other than 0. */
typedef struct {
    mf_word a[MF_LIMBS], b[MF_LIMBS];
    int length;
} mf_gcd_pair;

/* One number during a run: its top and bottom words, and its weights on the starting a and b. */
typedef struct {
    mf_word top, bottom, of_a, of_b;
} mf_gcd_row;

MF_INLINE void mf_gcd_exchange(mf_word *a, mf_word *b, mf_word mask)
{
    mf_word difference = (*a ^ *b) & mask;

    *a ^= difference;
    *b ^= difference;
}

/* Bit 1 is set if the Jacobi symbol (2^shift / b) is -1. */
MF_INLINE mf_word mf_gcd_symbol_of_two(int shift, mf_word b)
{
    return (mf_word)shift << 1 & (b ^ b >> 1);
}

/* A run of steps; returns the bits shifted out. The rows may end up exchanged. If flips is given,
 * its bit 1 follows the sign of the Jacobi symbol (a / b). */
MF_INLINE int mf_gcd_run(mf_gcd_row *a, mf_gcd_row *b, mf_word margin, mf_word *flips)
{
    int left = MF_GCD_RUN;

    while (a->bottom != b->bottom) {
        int shift = mf_word_trailing_zeros_vartime(a->bottom - b->bottom);
        mf_word smaller = mf_word_barrier(0 - (mf_word)(a->top < b->top));
        mf_word top = ((a->top - b->top) ^ smaller) - smaller;
        mf_word bottom = ((a->bottom - b->bottom) ^ smaller) - smaller;
        mf_word of_a = a->of_a + b->of_a, of_b = a->of_b + b->of_b;

        if (top < margin || shift > left)
            break;
        if (flips)
            *flips ^= smaller & a->bottom & b->bottom;
        b->top += (a->top - b->top) & smaller;
        b->bottom += (a->bottom - b->bottom) & smaller;
        b->of_a = (b->of_a ^ ((a->of_a ^ b->of_a) & smaller)) << shift;
        b->of_b = (b->of_b ^ ((a->of_b ^ b->of_b) & smaller)) << shift;
        a->top = top >> shift;
        a->bottom = bottom >> shift;
        a->of_a = of_a;
        a->of_b = of_b;
        left -= shift;
        if (flips)
            *flips ^= mf_gcd_symbol_of_two(shift, b->bottom);
    }
    return MF_GCD_RUN - left;
}

#if MF_GCD_ASM
/* mf_gcd_run without the symbol. Compilers do not keep to conditional moves here. */
MF_INLINE int mf_gcd_run_bmi2(mf_gcd_row *a, mf_gcd_row *b, mf_word margin)
{
    mf_word left = MF_GCD_RUN, shift, t;

#define MF_GCD_ORDER(x, y) "mov " x ", %[t]\n\tcmovb " y ", " x "\n\tcmovb %[t], " y "\n\t"
    __asm__("jmp 2f\n"
            "1:\n\t"
            "sub %[bb], %[ab]\n\t"
            "shrx %[shift], %[at], %[at]\n\t"
            "shrx %[shift], %[ab], %[ab]\n\t"
            "add %[ba], %[aa]\n\t"
            "add %[bo], %[ao]\n\t"
            "shlx %[shift], %[ba], %[ba]\n\t"
            "shlx %[shift], %[bo], %[bo]\n"
            "2:\n\t"
            "mov %[ab], %[shift]\n\t"
            "sub %[bb], %[shift]\n\t"
            "tzcnt %[shift], %[shift]\n\t"
            "cmp %[bt], %[at]\n\t"
            MF_GCD_ORDER("%[at]", "%[bt]")
            MF_GCD_ORDER("%[ab]", "%[bb]")
            MF_GCD_ORDER("%[aa]", "%[ba]")
            MF_GCD_ORDER("%[ao]", "%[bo]")
            "sub %[bt], %[at]\n\t"
            "cmp %[margin], %[at]\n\t"
            "jb 3f\n\t"
            "sub %[shift], %[left]\n\t"
            "jae 1b\n\t"
            "add %[shift], %[left]\n"
            "3:"
            : [at] "+&r"(a->top), [ab] "+&r"(a->bottom), [aa] "+&r"(a->of_a), [ao] "+&r"(a->of_b),
              [bt] "+&r"(b->top), [bb] "+&r"(b->bottom), [ba] "+&r"(b->of_a), [bo] "+&r"(b->of_b),
              [left] "+&r"(left), [shift] "=&r"(shift), [t] "=&r"(t)
            : [margin] "r"(margin)
            : "cc");
#undef MF_GCD_ORDER
    return MF_GCD_RUN - (int)left;
}
#endif

/* r = (m*a - k*b) / 2^shift, which is whole and not negative. Uses -k*b = k*~b + k. */
MF_INLINE void mf_gcd_difference(mf_word *r, mf_word m, const mf_word *a, mf_word k,
                                 const mf_word *b, int shift, int n)
{
    mf_word carry_a = 0, carry_b = k;

    MF_LIMBS_UNROLL
    for (int i = 0; i < n; i++)
        r[i] = mf_word_mul_carry(&carry_b, ~b[i], k, mf_word_mul_carry(&carry_a, a[i], m, 0));
    mf_limbs_shift_down(r, r, carry_a + carry_b - k, shift, n);
}

/* Do one run on the pair, and return the bits shifted out: 0 if not even one step was certain.
 * 2^shift times the new a is m[0][0]*a - m[0][1]*b, and times the new b, m[1][1]*b - m[1][0]*a.
 * If flips is given, bit 1 follows the Jacobi symbol, and bit 0 tells whether a is its modulus. */
MF_INLINE int mf_gcd_advance(mf_gcd_pair *pair, mf_word m[2][2], mf_word *flips)
{
    mf_gcd_row a = {pair->a[0], pair->a[0], 1, 0}, b = {pair->b[0], pair->b[0], 0, 1};
    mf_word margin = 0, exchanged, new_a[MF_LIMBS], new_b[MF_LIMBS];
    int n = MF_LIMBS > 1 ? pair->length : 1, shift;

    while (n > 1 && (pair->a[n - 1] | pair->b[n - 1]) == 0)
        pair->length = --n;
    if (n > 1) {
        int s = mf_word_top_bit_vartime(pair->a[n - 1] | pair->b[n - 1]);

        a.top = pair->a[n - 1] << (MF_WORD_BITS - 1 - s) | pair->a[n - 2] >> 1 >> s;
        b.top = pair->b[n - 1] << (MF_WORD_BITS - 1 - s) | pair->b[n - 2] >> 1 >> s;
        margin = MF_GCD_MARGIN;
    }
    if (flips && *flips & 1) {
        mf_gcd_row t = a;
        a = b;
        b = t;
    }
#if MF_GCD_ASM
    if (!flips && mf_cpu_features() & MF_CPU_ADX)
        shift = mf_gcd_run_bmi2(&a, &b, margin);
    else
#endif
        shift = mf_gcd_run(&a, &b, margin, flips);

    /* The determinant is 2^shift, or its negative if the rows are exchanged. */
    exchanged = mf_word_sign_mask(a.of_a * b.of_b - a.of_b * b.of_a);
    mf_gcd_exchange(&a.of_a, &b.of_a, exchanged);
    mf_gcd_exchange(&a.of_b, &b.of_b, exchanged);
    if (flips)
        *flips = (*flips & 2) | (exchanged & 1);
    m[0][0] = a.of_a, m[0][1] = a.of_b, m[1][0] = b.of_a, m[1][1] = b.of_b;

    if (MF_LIMBS <= 4)
        n = MF_LIMBS; /* a fixed length unrolls, and no loop exit is mispredicted */
    mf_gcd_difference(new_a, a.of_a, pair->a, a.of_b, pair->b, shift, n);
    mf_gcd_difference(new_b, b.of_b, pair->b, b.of_a, pair->a, shift, n);
    MF_LIMBS_UNROLL
    for (int i = 0; i < n; i++) {
        pair->a[i] = new_a[i];
        pair->b[i] = new_b[i];
    }
    return shift;
}

/* Drop the trailing zeros of a, and count them. Requires a != 0. */
MF_UNUSED static int mf_gcd_make_odd(mf_word *a)
{
    int words = 0, bits;

    for (; a[0] == 0; words++)
        for (int i = 0; i < MF_LIMBS; i++)
            a[i] = i + 1 < MF_LIMBS ? a[i + 1] : 0;
    bits = mf_word_trailing_zeros_vartime(a[0]);
    mf_limbs_shift_down(a, a, 0, bits, MF_LIMBS);
    return words * MF_WORD_BITS + bits;
}

/* Start from (a, p), and return the trailing zeros taken from a. Requires a != 0. */
MF_INLINE int mf_gcd_start(const mf_field *F, mf_gcd_pair *pair, const mf_fe *a)
{
    for (int i = 0; i < MF_LIMBS; i++) {
        pair->a[i] = a->w[i];
        pair->b[i] = F->p.w[i];
    }
    pair->length = MF_LIMBS;
    return mf_gcd_make_odd(pair->a);
}

MF_INLINE int mf_gcd_finished(const mf_gcd_pair *pair)
{
    for (int i = 0; i < MF_LIMBS; i++)
        if (pair->a[i] != pair->b[i])
            return 0;
    return 1;
}

/* One step on the full numbers, which must differ. Returns the shift, negated if b was replaced. */
MF_UNUSED static int mf_gcd_step(mf_gcd_pair *pair)
{
    mf_word difference[MF_LIMBS];
    int b_is_larger = mf_limbs_sub(difference, pair->a, pair->b, MF_LIMBS) != 0;
    mf_word *larger = b_is_larger ? pair->b : pair->a;

    mf_limbs_sub(larger, larger, b_is_larger ? pair->a : pair->b, MF_LIMBS);
    return b_is_larger ? -mf_gcd_make_odd(larger) : mf_gcd_make_odd(larger);
}
