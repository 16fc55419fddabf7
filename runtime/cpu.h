/* CPU features. -DMF_CPU_FEATURES=mask replaces their detection; mask 0 is portable C. */
#define MF_CPU_X86_64 1    /* baseline x86-64 assembly */
#define MF_CPU_ADX 2       /* BMI2 and ADX */
#define MF_CPU_AARCH64 4   /* baseline aarch64 assembly */
#define MF_CPU_ARMV7 8     /* 32-bit Arm assembly with umaal */
#define MF_CPU_PCLMUL 16   /* PCLMULQDQ and AVX */
#define MF_CPU_PMULL 32    /* aarch64's carry-less product of two words */
#define MF_CPU_AVX2 64     /* four lanes */
#define MF_CPU_AVX512F 128 /* eight lanes */
#define MF_CPU_IFMA 256    /* AVX-512F, VL and IFMA: products of 52 bits */
#define MF_CPU_VPCLMUL 512 /* VPCLMULQDQ and AVX2 */
#define MF_CPU_NEON 1024   /* aarch64's two lanes */
