/* The negative results of functions that can fail. Success is 0. */
#define MF_ERROR_NOT_CANONICAL (-1)     /* a number is too large, or a byte has a wrong value */
#define MF_ERROR_NOT_ON_CURVE (-2)      /* well formed, but no element of the group */
#define MF_ERROR_NOT_SQUARE (-3)        /* there is no square root */
#define MF_ERROR_EVEN_MODULUS (-4)      /* the run-time modulus is even */
#define MF_ERROR_MODULUS_TOO_LARGE (-5) /* it has more than MF_FIELD_BITS bits */
#define MF_ERROR_MODULUS_NOT_PRIME (-6) /* it is 1, or set-up happened to meet a factor */
#define MF_ERROR_LEADING_ZERO (-7)      /* the coefficient of x^(2g + 1) is 0 */
#define MF_ERROR_SINGULAR (-8)          /* f has a repeated root */

/* A field element x, held as x*R mod p, low limb first. R is 2^(MF_WORD_BITS * MF_LIMBS) if
 * MF_MONTGOMERY is set, and 1 if not. In a binary field, bit i is the coefficient of t^i. */
typedef struct {
    mf_word w[MF_LIMBS];
} mf_fe;

/* The constants of a field. The members are private. */
typedef struct {
#if MF_BINARY
    mf_fe p;         /* the modulus, less its leading term */
    mf_fe one, root; /* 1, and the square root of t */
    mf_fe traces;    /* bit i is the trace of t^i */
    mf_fe trace_one; /* an element of trace 1 */
    mf_fe unshift;   /* 1/t^(2m - 2) */
#else
    mf_fe p;
    mf_word pinv; /* -1/p mod 2^MF_WORD_BITS */
#if MF_RUNTIME_MODULUS
    mf_word multiples[MF_MULTIPLES][2 * MF_LIMBS + 1]; /* of p, added before subtractions */
#endif
    mf_fe one, r2, r3; /* R, R^2 and R^3 mod p */
#endif
} mf_field;
