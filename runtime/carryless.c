/* ---- Carry-less products in portable C. Constant time where integer products are. ---- */

#ifdef MF_NO_LONG_MULTIPLY
typedef uint32_t mf_limb_product;
#else
typedef uint64_t mf_limb_product;
#endif

/* The carry-less product of two factors that are half as wide as mf_limb_product.
 *
 * The factors are split into combs, each with every fourth bit. In an integer product of two combs
 * at most 8 terms meet in one place, so their carries stay in the gaps and are masked away. */
MF_INLINE mf_limb_product mf_limb_clmul_combs(uint32_t a, uint32_t b)
{
    const uint32_t comb = 0x11111111u;
    const mf_limb_product mask = (mf_limb_product)0x1111111111111111u;
    mf_limb_product a0 = a & comb, a1 = a & comb << 1, a2 = a & comb << 2, a3 = a & comb << 3;
    mf_limb_product b0 = b & comb, b1 = b & comb << 1, b2 = b & comb << 2, b3 = b & comb << 3;

    return ((a0 * b0 ^ a1 * b3 ^ a2 * b2 ^ a3 * b1) & mask) |
           ((a0 * b1 ^ a1 * b0 ^ a2 * b3 ^ a3 * b2) & mask << 1) |
           ((a0 * b2 ^ a1 * b1 ^ a2 * b0 ^ a3 * b3) & mask << 2) |
           ((a0 * b3 ^ a1 * b2 ^ a2 * b1 ^ a3 * b0) & mask << 3);
}

/* The carry-less product of two 32-bit factors. */
MF_INLINE uint64_t mf_limb_clmul_32(uint32_t a, uint32_t b)
{
#ifdef MF_NO_LONG_MULTIPLY
    uint32_t low = mf_limb_clmul_combs(a & 0xffff, b & 0xffff);
    uint32_t top = mf_limb_clmul_combs(a >> 16, b >> 16);
    uint32_t cross = mf_limb_clmul_combs((a ^ a >> 16) & 0xffff, (b ^ b >> 16) & 0xffff) ^ low ^ top;

    return (uint64_t)(top ^ cross >> 16) << 32 | (low ^ cross << 16);
#else
    return mf_limb_clmul_combs(a, b);
#endif
}

/* The low word of the carry-less product of a and b; the high word goes to *high. */
MF_NOINLINE MF_UNUSED static mf_word mf_limb_clmul(mf_word *high, mf_word a, mf_word b)
{
#if MF_WORD_BITS == 32
    uint64_t product = mf_limb_clmul_32(a, b);

    *high = (mf_word)(product >> 32);
    return (mf_word)product;
#elif defined(MF_HAVE_DWORD)
    /* The same combs. Sixteen terms would carry too far, so a's lowest four bits go apart. */
    const mf_word comb = 0x1111111111111111u, top = a & ~(mf_word)15;
    const mf_dword mask = (mf_dword)comb << 64 | comb;
    mf_dword a0 = top & comb, a1 = top & comb << 1, a2 = top & comb << 2, a3 = top & comb << 3;
    mf_word b0 = b & comb, b1 = b & comb << 1, b2 = b & comb << 2, b3 = b & comb << 3;
    mf_dword low = a & 15, product = low * b0 ^ low * b1 ^ low * b2 ^ low * b3;

    product ^= (a0 * b0 ^ a1 * b3 ^ a2 * b2 ^ a3 * b1) & mask;
    product ^= (a0 * b1 ^ a1 * b0 ^ a2 * b3 ^ a3 * b2) & mask << 1;
    product ^= (a0 * b2 ^ a1 * b1 ^ a2 * b0 ^ a3 * b3) & mask << 2;
    product ^= (a0 * b3 ^ a1 * b2 ^ a2 * b1 ^ a3 * b0) & mask << 3;
    *high = (mf_word)(product >> 64);
    return (mf_word)product;
#else
    uint64_t low = mf_limb_clmul_32((uint32_t)a, (uint32_t)b);
    uint64_t top = mf_limb_clmul_32((uint32_t)(a >> 32), (uint32_t)(b >> 32));
    uint64_t cross = mf_limb_clmul_32((uint32_t)(a ^ a >> 32), (uint32_t)(b ^ b >> 32)) ^ low ^ top;

    *high = top ^ cross >> 32;
    return low ^ cross << 32;
#endif
}

/* The low half of a, with a zero bit after each of its bits. */
MF_INLINE mf_word mf_limb_spread(mf_word a)
{
    a &= ~(mf_word)0 >> MF_WORD_BITS / 2;
#if MF_WORD_BITS == 64
    a = (a | mf_word_term(a << 16)) & 0x0000ffff0000ffffu;
#endif
    a = (a | mf_word_term(a << 8)) & (mf_word)0x00ff00ff00ff00ffu;
    a = (a | mf_word_term(a << 4)) & (mf_word)0x0f0f0f0f0f0f0f0fu;
    a = (a | mf_word_term(a << 2)) & (mf_word)0x3333333333333333u;
    return (a | mf_word_term(a << 1)) & (mf_word)0x5555555555555555u;
}

/* Like mf_limb_clmul, for b = a. */
MF_INLINE mf_word mf_limb_clsqr(mf_word *high, mf_word a)
{
    *high = mf_limb_spread(a >> MF_WORD_BITS / 2);
    return mf_limb_spread(a);
}
