/* ---- Helpers for functions of a secret scalar. Constant time. ---- */

/* Marks the one value on which such a function may branch. A checker defines it beforehand. */
#ifndef MF_DECLASSIFY
#define MF_DECLASSIFY(pointer, size) ((void)0)
#endif

/* More stack than any such function takes, even unoptimised: its kernels' values, and the table
 * of the variable-time multiplication that it may fall back on. */
#define MF_KERNEL_STACK (256 * MF_GENUS * sizeof(mf_fe))
#define MF_SECRET_STACK \
    (8192 + MF_KERNEL_STACK + ((2 * MF_GENUS + 8) << (MF_WINDOW - 1)) * sizeof(mf_fe))

/* Clears the stack that an MF_NOINLINE function has just given back. Registers are not cleared. */
MF_NOINLINE MF_UNUSED static void mf_secret_wipe_stack(void)
{
    static void *(*const volatile clear)(void *, int, size_t) = memset;
    unsigned char stack[MF_SECRET_STACK];

    clear(stack, 0, sizeof stack);
}

/* All ones if the bit is 1, and 0 if it is 0. */
MF_INLINE mf_word mf_secret_mask(int bit)
{
    return mf_word_barrier(0 - (mf_word)bit);
}

/* r[i] = a[i] for i < n where the mask is all ones; nothing changes where it is 0. */
MF_INLINE void mf_secret_select(mf_fe *r, const mf_fe *a, mf_word mask, int n)
{
    for (int i = 0; i < n; i++)
        mf_limbs_select(r[i].w, a[i].w, mask, MF_LIMBS);
}
