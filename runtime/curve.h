/* An element of the group: a Mumford pair (u, v) on the inner model of the curve, constant terms
 * first, without the leading 1 of u. Unused places are 0, and all zeros is the neutral element. */
typedef struct {
    mf_fe u[MF_GENUS], v[MF_GENUS];
    mf_word weight; /* the degree of u */
} mf_point;

/* A change of model. With s = slope*x + shift, (u, v) goes to (u(s), scale*v(s) + offset). */
typedef struct {
    mf_fe slope, slope_inverse, shift, scale, offset[MF_GENUS + 1];
} mf_model_map;

/* The constants of a curve. The members are private. The inner model is y^2 = f, with f monic
 * and without an x^2g term unless p divides 2g + 1. Over a binary field it is y^2 + h*y = f. */
typedef struct {
    mf_field field;
    mf_fe f[2 * MF_GENUS + 2];
#if MF_BINARY
    mf_fe h[MF_GENUS + 1];
#endif
    mf_model_map inward, outward; /* from the user's model, and back to it */
    mf_word mapped;               /* 0 if both maps are the identity */
} mf_curve;
