/* ---- Moving between the user's model of the curve and the inner one, in constant time ---- */

/* c(x) = c(slope*x + shift), for a polynomial of n coefficients. */
MF_UNUSED static void mf_model_substitute(const mf_field *F, mf_fe *c, int n,
                                          const mf_model_map *map)
{
    mf_fe term;

    for (int low = 0; low + 1 < n; low++) {
        for (int i = n - 2; i >= low; i--) { /* one pass of Horner's rule settles c[low] */
            mf_field_mul(F, &term, &c[i + 1], &map->shift);
            mf_field_add(F, &c[i], &c[i], &term);
        }
    }
    term = map->slope;
    for (int i = 1; i < n; i++) {
        mf_field_mul(F, &c[i], &c[i], &term);
        mf_field_mul(F, &term, &term, &map->slope);
    }
}

/* v, of MF_GENUS + 1 coefficients, modulo the monic u of that degree, in its low places. */
MF_UNUSED static void mf_model_reduce(const mf_field *F, mf_fe *v, const mf_fe *u, int degree)
{
    mf_fe term;

    for (int top = MF_GENUS; top >= degree; top--) {
        for (int i = 0; i < degree; i++) {
            mf_field_mul(F, &term, &v[top], &u[i]);
            mf_field_sub(F, &v[top - degree + i], &v[top - degree + i], &term);
        }
    }
}

/* The image of a, taken to have the given weight, as that many coefficients in u and in v. */
MF_UNUSED static void mf_model_image(const mf_field *F, mf_fe *u, mf_fe *v, const mf_point *a,
                                     int weight, const mf_model_map *map)
{
    mf_fe factor = F->one;

    for (int i = 0; i <= MF_GENUS; i++) {
        u[i] = i < weight ? a->u[i] : F->one;
        v[i] = i < weight ? a->v[i] : mf_field_zero;
    }
    mf_model_substitute(F, u, weight + 1, map);
    mf_model_substitute(F, v, weight, map);
    for (int i = 0; i < weight; i++)
        mf_field_mul(F, &factor, &factor, &map->slope_inverse);
    for (int i = 0; i <= MF_GENUS; i++) {
        mf_field_mul(F, &u[i], &u[i], &factor);
        mf_field_mul(F, &v[i], &v[i], &map->scale);
        mf_field_add(F, &v[i], &v[i], &map->offset[i]);
    }
    mf_model_reduce(F, v, u, weight);
}

/* a = its image under one of the curve's maps. Every weight is tried, to hide the true one. */
MF_UNUSED static void mf_model_apply(const mf_curve *C, mf_point *a, const mf_model_map *map)
{
    for (int weight = 1; C->mapped && weight <= MF_GENUS; weight++) {
        mf_word wanted = mf_word_zero_mask(a->weight ^ (mf_word)weight);
        mf_fe u[MF_GENUS + 1], v[MF_GENUS + 1];

        mf_model_image(&C->field, u, v, a, weight, map);
        for (int i = 0; i < weight; i++) {
            mf_limbs_select(a->u[i].w, u[i].w, wanted, MF_LIMBS);
            mf_limbs_select(a->v[i].w, v[i].w, wanted, MF_LIMBS);
        }
    }
}
