/* CPU features. -DMF_CPU_FEATURES=mask replaces their detection; mask 0 is portable C. */
#define MF_CPU_X86_64 1  /* baseline x86-64 assembly */
#define MF_CPU_ADX 2     /* BMI2 and ADX */
#define MF_CPU_AARCH64 4 /* baseline aarch64 assembly */
#define MF_CPU_ARMV7 8   /* 32-bit Arm assembly with umaal */
