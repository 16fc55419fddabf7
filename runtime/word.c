/* ---- Machine words. Everything here runs in constant time. ---- */

#if defined(__GNUC__) || defined(__clang__)
#define MF_UNUSED __attribute__((unused))
#define MF_NOINLINE __attribute__((noinline))
#else
#define MF_UNUSED
#define MF_NOINLINE
#endif

#if (defined(__GNUC__) || defined(__clang__)) && defined(__OPTIMIZE__)
#define MF_INLINE static inline __attribute__((always_inline, unused))
#else
#define MF_INLINE static inline MF_UNUSED
#endif

/* Cortex-M0 has no 32 x 32 -> 64-bit multiply, and the library call that stands in for it branches.
 * Cortex-M3 has one, which ends early on small operands. Arm cores without the DSP extension
 * therefore multiply 16 bits at a time. Define this macro for any other CPU with either fault. */
#if !defined(MF_NO_LONG_MULTIPLY) && defined(__arm__) && !defined(__ARM_FEATURE_DSP)
#define MF_NO_LONG_MULTIPLY
#endif

/* Whether a word takes two registers. Compilers then compare words with branches. */
#if MF_WORD_BITS == 64 && UINTPTR_MAX <= 0xffffffff && !defined(__SIZEOF_INT128__)
#define MF_WORD_IS_SPLIT 1
#else
#define MF_WORD_IS_SPLIT 0
#endif

/* Whether a < b compiles without a branch. Thumb-1 has no instruction that reads out a flag, and
 * clang reads one out with a branch on the older s390x cores that it compiles for by default. */
#if MF_WORD_IS_SPLIT || (defined(__thumb__) && !defined(__thumb2__)) || defined(__s390__)
#define MF_WORD_COMPARES 0
#else
#define MF_WORD_COMPARES 1
#endif

#if defined(MF_NO_LONG_MULTIPLY)
/* There is no double word, so that no product of one can be written. */
#elif MF_WORD_BITS == 32
#define MF_HAVE_DWORD 1
typedef uint64_t mf_dword;
#elif defined(__SIZEOF_INT128__) && !defined(MF_NO_INT128)
#define MF_HAVE_DWORD 1
__extension__ typedef unsigned __int128 mf_dword;
#endif

/* a, hidden from the optimiser, so that it cannot turn a mask back into a branch. */
MF_INLINE mf_word mf_word_barrier(mf_word a)
{
#if defined(__GNUC__) || defined(__clang__)
    __asm__("" : "+r"(a));
    return a;
#else
    volatile mf_word hidden = a;
    return hidden;
#endif
}

/* All ones if the top bit of a is set, else 0. */
MF_INLINE mf_word mf_word_sign_mask(mf_word a)
{
    return mf_word_barrier(0 - (a >> (MF_WORD_BITS - 1)));
}

/* All ones if a is 0, else 0. */
MF_INLINE mf_word mf_word_zero_mask(mf_word a)
{
    /* Without the barrier, clang sees a comparison with 0. */
    return mf_word_sign_mask(~a & (MF_WORD_COMPARES ? a - 1 : mf_word_barrier(a - 1)));
}

/* a, as the second term of a sum, difference or union. Where long products must be avoided, it is
 * hidden, or a compiler would turn 2a + a into one, or a | a << 8 where a is a byte. */
MF_INLINE mf_word mf_word_term(mf_word a)
{
#if MF_WORD_IS_SPLIT && defined(MF_NO_LONG_MULTIPLY)
    return mf_word_barrier(a);
#else
    return a;
#endif
}

/* The carry out of a + b, as 0 or 1, given their sum. The inner barrier keeps clang from seeing a
 * comparison when a term is constant, and the outer one from branching on a two-valued result. */
MF_INLINE mf_word mf_word_carry(mf_word a, mf_word b, mf_word sum)
{
    if (MF_WORD_COMPARES)
        return sum < a;
    return mf_word_barrier(((a & b) | ((a | b) & ~mf_word_barrier(sum))) >> (MF_WORD_BITS - 1));
}

/* The borrow out of a - b: 1 if a < b, else 0. */
MF_INLINE mf_word mf_word_borrow(mf_word a, mf_word b)
{
    if (MF_WORD_COMPARES)
        return a < b;
    return mf_word_barrier(((~a & b) | ((~a | b) & mf_word_barrier(a - b))) >> (MF_WORD_BITS - 1));
}

/* a*b + c + d, which always fits 64 bits. */
#ifdef MF_NO_LONG_MULTIPLY
MF_NOINLINE MF_UNUSED static uint64_t mf_word_mul_32(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    /* The barriers keep a compiler from seeing the long product, and using its instruction. */
    uint32_t a0 = (uint32_t)mf_word_barrier(a & 0xffff), a1 = a >> 16;
    uint32_t b0 = (uint32_t)mf_word_barrier(b & 0xffff), b1 = b >> 16;
    uint32_t low = a0 * b0 + (c & 0xffff) + (d & 0xffff);
    uint32_t first = a1 * b0 + (low >> 16) + (c >> 16);
    uint32_t second = a0 * b1 + (first & 0xffff) + (d >> 16);

    return (uint64_t)(a1 * b1 + (first >> 16) + (second >> 16)) << 32 | (a * b + c + d);
}
#else
MF_INLINE uint64_t mf_word_mul_32(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (uint64_t)a * b + c + d;
}
#endif

/* The low word of a*b + c + d; the high word goes to *high. No step has a carry. */
MF_INLINE mf_word mf_word_mul_add(mf_word *high, mf_word a, mf_word b, mf_word c, mf_word d)
{
#ifdef MF_HAVE_DWORD
    mf_dword sum = (mf_dword)a * b + c + d;

    *high = (mf_word)(sum >> MF_WORD_BITS);
    return (mf_word)sum;
#elif MF_WORD_BITS == 32
    uint64_t sum = mf_word_mul_32(a, b, c, d);

    *high = (mf_word)(sum >> 32);
    return (mf_word)sum;
#else
    uint32_t a0 = (uint32_t)a, a1 = (uint32_t)(a >> 32), b0 = (uint32_t)b, b1 = (uint32_t)(b >> 32);
    uint64_t low = mf_word_mul_32(a0, b0, (uint32_t)c, (uint32_t)d);
    uint64_t first = mf_word_mul_32(a1, b0, (uint32_t)(low >> 32), (uint32_t)(c >> 32));
    uint64_t second = mf_word_mul_32(a0, b1, (uint32_t)first, (uint32_t)(d >> 32));

    *high = mf_word_mul_32(a1, b1, (uint32_t)(first >> 32), (uint32_t)(second >> 32));
    return second << 32 | (uint32_t)low;
#endif
}

/* The low word of a * b; the high word goes to *high. */
MF_INLINE mf_word mf_word_mul(mf_word *high, mf_word a, mf_word b)
{
    return mf_word_mul_add(high, a, b, 0, 0);
}

/* The low word of a * b. Use it for secret words in place of *, which may be a long multiply. */
MF_INLINE mf_word mf_word_mul_low(mf_word a, mf_word b)
{
#if MF_WORD_IS_SPLIT
    uint32_t a0 = (uint32_t)a, a1 = (uint32_t)(a >> 32), b0 = (uint32_t)b, b1 = (uint32_t)(b >> 32);

    return mf_word_mul_32(a0, b0, 0, 0) + ((mf_word)(a0 * b1 + a1 * b0) << 32);
#else
    return a * b;
#endif
}
