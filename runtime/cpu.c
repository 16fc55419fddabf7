/* ---- CPU detection ---- */

#if defined(__GNUC__) && defined(__x86_64__) && !defined(MF_NO_ASM)
#define MF_RUNTIME_X86_64 1
#else
#define MF_RUNTIME_X86_64 0
#endif

#if MF_RUNTIME_X86_64 && !defined(MF_CPU_FEATURES)
MF_NOINLINE MF_UNUSED static unsigned mf_cpu_detect(void)
{
    const uint32_t wanted = 1u << 3 | 1u << 8 | 1u << 19; /* BMI1, BMI2, ADX */
    uint32_t a, b, c, d;

    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(0), "2"(0));
    if (a < 7)
        return MF_CPU_X86_64;
    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(7), "2"(0));
    return MF_CPU_X86_64 | ((b & wanted) == wanted ? MF_CPU_ADX : 0);
}
#endif

/* The MF_CPU_ bits of this machine. Threads that race to fill the cache store the same value. */
MF_INLINE unsigned mf_cpu_features(void)
{
#if defined(MF_CPU_FEATURES)
    return MF_CPU_FEATURES;
#elif MF_RUNTIME_X86_64
    static unsigned cache;
    unsigned features = __atomic_load_n(&cache, __ATOMIC_RELAXED);

    if (__builtin_expect(features == 0, 0)) {
        features = mf_cpu_detect();
        __atomic_store_n(&cache, features, __ATOMIC_RELAXED);
    }
    return features;
#elif !defined(__GNUC__) || defined(MF_NO_ASM)
    return 0;
#elif defined(__aarch64__)
    return MF_CPU_AARCH64;
#elif defined(__arm__) && defined(__ARM_FEATURE_DSP) && __ARM_ARCH >= 7
    return MF_CPU_ARMV7;
#else
    return 0;
#endif
}
