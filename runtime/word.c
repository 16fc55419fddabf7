/* ---- Machine words. Everything here runs in constant time. ---- */

#if defined(__GNUC__)
#define MF_UNUSED __attribute__((unused))
#define MF_NOINLINE __attribute__((noinline))
#else
#define MF_UNUSED
#define MF_NOINLINE
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define MF_INLINE static inline __attribute__((always_inline, unused))
#else
#define MF_INLINE static inline MF_UNUSED
#endif

#if MF_WORD_BITS == 32
#define MF_HAVE_DWORD 1
typedef uint64_t mf_dword;
#elif defined(__SIZEOF_INT128__) && !defined(MF_NO_INT128)
#define MF_HAVE_DWORD 1
__extension__ typedef unsigned __int128 mf_dword;
#endif

/* a, hidden from the optimiser, so that it cannot turn a mask back into a branch. */
MF_INLINE mf_word mf_word_barrier(mf_word a)
{
#if defined(__GNUC__)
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
    return mf_word_sign_mask(~a & (a - 1));
}

/* The low word of a * b; the high word goes to *high. */
MF_INLINE mf_word mf_word_mul(mf_word *high, mf_word a, mf_word b)
{
#ifdef MF_HAVE_DWORD
    mf_dword product = (mf_dword)a * b;

    *high = (mf_word)(product >> MF_WORD_BITS);
    return (mf_word)product;
#else
    uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    uint64_t low = a0 * b0;
    uint64_t first = a1 * b0 + (low >> 32);
    uint64_t second = a0 * b1 + (uint32_t)first;

    *high = a1 * b1 + (first >> 32) + (second >> 32);
    return second << 32 | (uint32_t)low;
#endif
}
