/* ---- Scanning a table with AVX2 or NEON. Constant time. ---- */

/* A CPU with AVX-512 takes AVX2 here: the scans lie between scalar products, which wide registers
 * slow down on Intel's cores. gcc for Windows does not align its stack for AVX2. */
#if !(defined(__GNUC__) || defined(__clang__))
#elif defined(MF_LANES_MODEL)
#define MF_SCAN_BYTES 16
#define MF_SCAN_PLACE "+m"
#define MF_ON_SCAN
#elif defined(MF_NO_ASM)
#elif defined(__x86_64__) && (defined(__clang__) || !(defined(_WIN32) || defined(__CYGWIN__)))
#define MF_SCAN_BYTES 32
#define MF_SCAN_PLACE "+x"
#define MF_ON_SCAN __attribute__((target("avx2")))
#elif defined(__AARCH64EL__) && defined(__ARM_NEON)
#define MF_SCAN_BYTES 16
#define MF_SCAN_PLACE "+w"
#define MF_ON_SCAN
#endif

#ifdef MF_SCAN_BYTES
typedef int32_t mf_scanned __attribute__((vector_size(MF_SCAN_BYTES), may_alias, aligned(1)));

#define MF_CPU_SCANS (MF_CPU_AVX2 | MF_CPU_AVX512F | MF_CPU_IFMA | MF_CPU_VPCLMUL | MF_CPU_NEON)
#define mf_scan_has_vectors() ((mf_cpu_features() & MF_CPU_SCANS) != 0)
#define mf_scan_in_vectors(r, table, count, index) mf_scan_bytes(r, table, sizeof *(table), count, index)

/* Fills two, three or four vectors of r, from byte `at` on. The last ends with the entry. */
MF_ON_SCAN MF_INLINE void mf_scan_columns(char *r, const char *table, size_t size, size_t count,
                                          mf_word index, size_t at, int columns)
{
    const size_t second = at + MF_SCAN_BYTES, third = second + MF_SCAN_BYTES;
    const size_t end = at + (size_t)columns * MF_SCAN_BYTES;
    const size_t last = (end < size ? end : size) - MF_SCAN_BYTES;
    mf_scanned zero = {0}, a = zero, b = zero, c = zero, d = zero, left = zero + (int32_t)index;

    for (; count > 0; count--, table += size, left -= 1) {
        mf_scanned mask = left == zero;

        /* Otherwise a compiler may use a masked load, which skips the other entries. */
        __asm__("" : MF_SCAN_PLACE(mask));
        a |= mask & *(const mf_scanned *)(table + at);
        if (columns > 2)
            b |= mask & *(const mf_scanned *)(table + second);
        if (columns > 3)
            c |= mask & *(const mf_scanned *)(table + third);
        d |= mask & *(const mf_scanned *)(table + last);
    }
    *(mf_scanned *)(r + at) = a;
    if (columns > 2)
        *(mf_scanned *)(r + second) = b;
    if (columns > 3)
        *(mf_scanned *)(r + third) = c;
    *(mf_scanned *)(r + last) = d;
}

/* Copies entry `index` of a table to r. An entry has `size` bytes, and at least 32. */
MF_ON_SCAN MF_NOINLINE MF_UNUSED static void mf_scan_bytes(void *r, const void *table, size_t size,
                                                           size_t count, mf_word index)
{
    for (size_t at = 0; at < size; at += 4 * MF_SCAN_BYTES) {
        const size_t first = size - at < MF_SCAN_BYTES ? size - MF_SCAN_BYTES : at;

        if (size - at > 3 * MF_SCAN_BYTES)
            mf_scan_columns((char *)r, (const char *)table, size, count, index, first, 4);
        else if (size - at > 2 * MF_SCAN_BYTES)
            mf_scan_columns((char *)r, (const char *)table, size, count, index, first, 3);
        else
            mf_scan_columns((char *)r, (const char *)table, size, count, index, first, 2);
    }
}
#else
#define mf_scan_has_vectors() 0
#define mf_scan_in_vectors(...) ((void)0)
#endif

#ifdef MF_SCAN_BYTES
#if defined(__clang__)
#define MF_SCAN_UNROLL _Pragma("unroll 8")
#elif __GNUC__ >= 8
#define MF_SCAN_UNROLL _Pragma("GCC unroll 8")
#else
#define MF_SCAN_UNROLL
#endif

/* Sets r to the exclusive or of those rows at whose places a has a bit set. The last vector of a
 * row ends with it, and so may overlap the one before. */
MF_ON_SCAN MF_NOINLINE MF_UNUSED static void mf_scan_sum_in_vectors(mf_fe *r, const mf_fe *rows,
                                                                    size_t count, const mf_fe *a)
{
    typedef uint32_t mf_unsigned __attribute__((vector_size(MF_SCAN_BYTES)));
    enum { whole = (sizeof *r - 1) / MF_SCAN_BYTES, last = sizeof *r - MF_SCAN_BYTES };
    mf_scanned zero = {0}, totals[whole + 1] = {{0}};

    while (count > 0) {
        const size_t first = (count - 1) / 32 * 32;
        const uint32_t bits = (uint32_t)(a->w[first / MF_WORD_BITS] >> first % MF_WORD_BITS);
        mf_unsigned left = (mf_unsigned)zero + (bits << (first + 32 - count));

        MF_SCAN_UNROLL
        for (; count > first; count--, left += left) {
            const char *row = (const char *)&rows[count - 1];
            mf_scanned mask = (mf_scanned)left < zero;

            __asm__("" : MF_SCAN_PLACE(mask));
            MF_SCAN_UNROLL
            for (int i = 0; i <= whole; i++)
                totals[i] ^= mask & *(const mf_scanned *)(row + (i < whole ? i * MF_SCAN_BYTES : last));
        }
    }
    MF_SCAN_UNROLL
    for (int i = 0; i <= whole; i++)
        *(mf_scanned *)((char *)r + (i < whole ? i * MF_SCAN_BYTES : last)) = totals[i];
}
#else
#define mf_scan_sum_in_vectors(...) ((void)0)
#endif
