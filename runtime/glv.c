/* ---- A scalar as short signed pieces. Variable time. ----
 *
 * A relation is a vector v for which the sum of v[i] * phi^i(a) is zero. The pieces are
 * (k, 0, ..., 0) less the combination of relations that Babai's rounding picks. They are known to
 * fit MF_GLV_PIECE_WORDS words with their sign, so higher words are never computed. */

/* Every number is held low word first. */
typedef struct {
    mf_word modulus[MF_GLV_SCALAR_WORDS]; /* it kills every element that the relations hold for */
    /* Relation j is taken k * quotients[j] / 2^(MF_WORD_BITS * MF_GLV_SCALAR_WORDS) times. */
    mf_word quotients[MF_GLV_PIECES][MF_GLV_QUOTIENT_WORDS];
    mf_word negated[MF_GLV_PIECES][MF_GLV_PIECES][MF_GLV_PIECE_WORDS]; /* in two's complement */
} mf_glv_lattice;

typedef struct {
    uint8_t size[MF_GLV_PIECE_BYTES]; /* big-endian */
    int negative;
} mf_glv_piece;

/* r = a number of at most MF_GLV_SCALAR_BYTES bytes that equals k modulo the modulus. */
static void mf_glv_read(const mf_glv_lattice *lattice, mf_word *r, const uint8_t *k, size_t len)
{
    memset(r, 0, MF_GLV_SCALAR_WORDS * sizeof *r);
    if (len <= MF_GLV_SCALAR_BYTES) {
        for (size_t i = 0; i < len; i++)
            r[i / sizeof *r] |= (mf_word)k[len - 1 - i] << i % sizeof *r * 8;
        return;
    }
    for (size_t i = 0; i < len; i++) {
        for (int bit = 7; bit >= 0; bit--) {
            mf_word less[MF_GLV_SCALAR_WORDS];

            mf_limbs_add(r, r, r, ~(mf_word)0, MF_GLV_SCALAR_WORDS); /* the top word has room */
            r[0] |= (mf_word)(k[i] >> bit & 1);
            if (!mf_limbs_sub(less, r, lattice->modulus, MF_GLV_SCALAR_WORDS))
                memcpy(r, less, sizeof less);
        }
    }
}

static void mf_glv_write(mf_glv_piece *piece, mf_word *value)
{
    static const mf_word zero[MF_GLV_PIECE_WORDS] = {0};

    piece->negative = (int)(value[MF_GLV_PIECE_WORDS - 1] >> (MF_WORD_BITS - 1));
    if (piece->negative)
        mf_limbs_sub(value, zero, value, MF_GLV_PIECE_WORDS);
    for (size_t i = 0; i < MF_GLV_PIECE_BYTES; i++) {
        mf_word word = value[i / sizeof word];

        piece->size[MF_GLV_PIECE_BYTES - 1 - i] = (uint8_t)(word >> i % sizeof word * 8);
    }
}

static void mf_glv_split(const mf_glv_lattice *lattice, mf_glv_piece *pieces, const uint8_t *k,
                         size_t len)
{
    mf_word scalar[MF_GLV_SCALAR_WORDS], rest[MF_GLV_PIECES][MF_GLV_PIECE_WORDS] = {{0}};

    mf_glv_read(lattice, scalar, k, len);
    memcpy(rest[0], scalar, sizeof rest[0]);
    for (int j = 0; j < MF_GLV_PIECES; j++) {
        mf_word product[MF_GLV_SCALAR_WORDS + MF_GLV_QUOTIENT_WORDS] = {0};
        mf_word *times = product + MF_GLV_SCALAR_WORDS;

        times[-1] = (mf_word)1 << (MF_WORD_BITS - 1); /* one half, to round to the nearest */
        for (int w = 0; w < MF_GLV_QUOTIENT_WORDS; w++)
            times[w] = mf_limbs_add_product(product + w, scalar, lattice->quotients[j][w],
                                            MF_GLV_SCALAR_WORDS);
        for (int i = 0; i < MF_GLV_PIECES; i++) {
            for (int w = 0; w < MF_GLV_PIECE_WORDS; w++)
                mf_limbs_add_product(rest[i] + w, lattice->negated[j][i], times[w],
                                     MF_GLV_PIECE_WORDS - w);
        }
    }
    for (int i = 0; i < MF_GLV_PIECES; i++)
        mf_glv_write(&pieces[i], rest[i]);
}
