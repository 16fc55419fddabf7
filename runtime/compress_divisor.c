/* ---- Compressed divisors: u, and the rank of v among all that fit u. Variable time. ---- */

/* Whether the monic u, of degree 2 or 3, has a factor x + r. By Cantor and Zassenhaus's method. */
MF_UNUSED static int mf_compress_factor(const mf_field *F, mf_fe *r, const mf_poly *u)
{
    mf_poly x = {2, {mf_field_zero, F->one}}, d;
    uint64_t state = 0;

    if (MF_GENUS == 2 || u->size == 3)
        return mf_residue_factor(F, r, u);
    mf_residue_frobenius(F, &d, &x, u);
    mf_poly_add(F, &d, &d, -1, &x);
    mf_poly_gcd(F, &d, NULL, u, &d);
    if (d.size < 2)
        return 0;
    for (int tries = 0; d.size != 2 && d.size != 3; tries++) {
        if (tries == 256) /* only a composite modulus gets here */
            return 0;
        mf_field_random_vartime(F, r, &state);
        mf_residue_splitter(F, &d, r, u);
        mf_poly_gcd(F, &d, NULL, u, &d);
    }
    mf_poly_set(F, &x, &d.c[d.size - 1], 1);
    mf_poly_divide(F, &d, &x);
    *r = d.c[0];
    return d.size == 2 || mf_residue_factor(F, r, &d);
}

/* Lists the elements that have the u of a, and returns their number.
 *
 * Each is a sum of one of the two divisors above each irreducible factor of u. A sum that has
 * opposite terms loses weight, and is left out.
 */
MF_UNUSED static int mf_compress_list(const mf_curve *C, mf_point all[1 << MF_GENUS],
                                      const mf_point *a)
{
    const mf_field *F = &C->field;
    mf_poly u, q, v;
    mf_point terms[2], sums[1 << MF_GENUS];
    int count = 1;

    all[0] = mf_point_neutral;
    mf_cantor_unpack(F, &u, &v, a);
    while (u.size > 1) {
        int found = 0;

        q.size = 2;
        q.c[1] = F->one;
        if (u.size == 2 || !mf_compress_factor(F, &q.c[0], &u))
            q = u;
        mf_poly_divide(F, &u, &q);
        if (!mf_residue_above(C, &v, &q))
            return 0;
        mf_cantor_pack(F, &terms[0], &q, &v);
        mf_point_neg(C, &terms[1], &terms[0]);
        for (int i = 0; i < 2 * count; i++) {
            int wanted;

            mf_cantor_add(C, &sums[found], &all[i / 2], &terms[i % 2]);
            wanted = sums[found].weight == all[i / 2].weight + terms[0].weight;
            for (int j = 0; j < found; j++)
                wanted &= !mf_point_equal(C, &sums[j], &sums[found]);
            found += wanted;
        }
        count = found;
        memcpy(all, sums, (size_t)count * sizeof *all);
    }
    return count;
}

/* How many of the elements have an encoding that sorts before that of a. */
MF_UNUSED static int mf_compress_rank(const mf_curve *C, const mf_point *all, int count,
                                      const mf_point *a)
{
    uint8_t own[MF_POINT_BYTES], other[MF_POINT_BYTES];
    int rank = 0;

    mf_point_encode(C, own, a);
    for (int i = 0; i < count; i++) {
        int at = 0;

        mf_point_encode(C, other, &all[i]);
        while (at < MF_POINT_BYTES - 1 && other[at] == own[at])
            at++;
        rank += other[at] < own[at];
    }
    return rank;
}

MF_UNUSED static void mf_compress_write(const mf_curve *C, uint8_t *out, const mf_point *a)
{
    uint8_t whole[MF_POINT_BYTES];
    mf_point all[1 << MF_GENUS];
    int count = mf_compress_list(C, all, a);

    mf_point_encode(C, whole, a);
    whole[0] |= (uint8_t)(mf_compress_rank(C, all, count, a) << 4);
    memcpy(out, whole, MF_COMPRESSED_BYTES);
}

/* Returns 0; or MF_ERROR_NOT_CANONICAL or MF_ERROR_NOT_ON_CURVE, with r neutral. */
MF_UNUSED static int mf_compress_read(const mf_curve *C, mf_point *r, const uint8_t *in)
{
    uint8_t whole[MF_POINT_BYTES] = {0};
    mf_point a, all[1 << MF_GENUS];
    int rank = in[0] >> 4, count;

    memcpy(whole, in, MF_COMPRESSED_BYTES);
    whole[0] &= 15;
    *r = mf_point_neutral;
    if (!mf_point_read(&C->field, &a, whole) || rank >> a.weight != 0)
        return MF_ERROR_NOT_CANONICAL;
    mf_model_apply(C, &a, &C->inward);
    count = mf_compress_list(C, all, &a);
    for (int i = 0; i < count; i++) {
        if (mf_compress_rank(C, all, count, &all[i]) == rank) {
            *r = all[i];
            return 0;
        }
    }
    return MF_ERROR_NOT_ON_CURVE;
}
