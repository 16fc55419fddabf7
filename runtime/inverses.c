/* ---- Many inverses at once, in variable time ---- */

#define MF_INVERSE_BATCH (MF_LIMBS <= 16 ? 512 / MF_LIMBS : 32)

/* r[i] = 1/a[i] for i < n, and 0 for 0, by Montgomery's trick. r may equal a. */
MF_UNUSED static void mf_field_inv_batch_vartime(const mf_field *F, mf_fe *r, const mf_fe *a,
                                                 size_t n)
{
    for (size_t start = 0; start < n; start += MF_INVERSE_BATCH) {
        size_t count = n - start < MF_INVERSE_BATCH ? n - start : MF_INVERSE_BATCH;
        mf_fe before[MF_INVERSE_BATCH], product = F->one;

        for (size_t i = 0; i < count; i++) {
            before[i] = product;
            if (!mf_field_is_zero(F, &a[start + i]))
                mf_field_mul(F, &product, &product, &a[start + i]);
        }
        mf_field_inv_vartime(F, &product, &product);
        for (size_t i = count; i-- > 0;) {
            mf_fe value = a[start + i];

            if (mf_field_is_zero(F, &value)) {
                r[start + i] = value;
            } else {
                mf_field_mul(F, &r[start + i], &product, &before[i]);
                mf_field_mul(F, &product, &product, &value);
            }
        }
    }
}
