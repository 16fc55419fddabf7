/* ---- Carries in portable C. Constant time ---- */

/* a + b + *carry; the carry, 0 or 1, is replaced by the next one. */
MF_INLINE mf_word mf_limb_add(mf_word *carry, mf_word a, mf_word b)
{
#if defined(MF_HAVE_DWORD) && MF_WORD_COMPARES && (MF_WORD_BITS == 32 || !defined(__riscv))
    mf_dword sum = (mf_dword)a + b + *carry;
    *carry = (mf_word)(sum >> MF_WORD_BITS);
    return (mf_word)sum;
#else
    mf_word partial = a + mf_word_term(b), sum = partial + *carry;
    if (MF_WORD_COMPARES)
        *carry = mf_word_carry(a, b, partial) | mf_word_carry(partial, *carry, sum);
    else /* the top bits alone decide it, whatever was carried into them */
        *carry = mf_word_carry(a, b, sum);
    return sum;
#endif
}

/* a - b - *borrow; the borrow, 0 or 1, is replaced by the next one. */
MF_INLINE mf_word mf_limb_sub(mf_word *borrow, mf_word a, mf_word b)
{
    mf_word partial = a - mf_word_term(b), difference = partial - *borrow;
    *borrow = mf_word_borrow(a, b) | mf_word_borrow(partial, *borrow);
    return difference;
}

/* The low word of (a0, a1) + (b0, b1), with the high word in *high. */
MF_INLINE mf_word mf_pair_add(mf_word *high, mf_word a0, mf_word a1, mf_word b0, mf_word b1)
{
    mf_word low = a0 + mf_word_term(b0);
    *high = a1 + mf_word_term(b1) + mf_word_carry(a0, b0, low);
    return low;
}

/* The low word of (a0, a1) - (b0, b1), with the high word in *high. */
MF_INLINE mf_word mf_pair_sub(mf_word *high, mf_word a0, mf_word a1, mf_word b0, mf_word b1)
{
    *high = a1 - mf_word_term(b1) - mf_word_borrow(a0, b0);
    return a0 - mf_word_term(b0);
}

/* The low word of a*b + c + *carry; the high word replaces the carry. */
MF_INLINE mf_word mf_limb_mul_add(mf_word *carry, mf_word a, mf_word b, mf_word c)
{
    return mf_word_mul_add(carry, a, b, c, *carry);
}

/* Adds a*b to the three words of a column. */
MF_INLINE void mf_limb_column(mf_word *total, mf_word a, mf_word b)
{
    mf_word high = 0;
    total[0] = mf_limb_mul_add(&high, a, b, total[0]);
    total[1] = mf_pair_add(&total[2], total[1], total[2], high, 0);
}

/* clang unrolls short loops by itself at -O2; gcc has to be asked. */
#if defined(__GNUC__) && __GNUC__ >= 8 && !defined(__clang__) && MF_LIMBS <= 4
#define MF_LIMBS_UNROLL _Pragma("GCC unroll 5")
#else
#define MF_LIMBS_UNROLL
#endif

/* clang too has to be asked if the loop loads through barriers. Its count must be a constant. */
#if defined(__clang__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__) && MF_LIMBS <= 4
#define MF_BARRIERS_UNROLL _Pragma("unroll")
#else
#define MF_BARRIERS_UNROLL MF_LIMBS_UNROLL
#endif
