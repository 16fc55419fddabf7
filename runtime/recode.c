/* ---- Scalars as signed digits. Variable time. ----
 *
 * Each function writes the big-endian k of len bytes as the sum of digits[i] * 2^i, for i from 0
 * to 8*len. The digits must be zero beforehand. Those that it sets are odd, and below 2^(w-1) in
 * size, for w from 2 to 8. */

/* The bits of k from bit i on: at least 25 of them. */
MF_INLINE uint32_t mf_recode_ahead(const uint8_t *k, size_t len, size_t i)
{
    uint32_t bits = 0;

    if (i / 8 + 4 <= len) {
        const uint8_t *p = k + (len - i / 8 - 4);

        bits = (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
    } else {
        for (size_t j = 0; j + i / 8 < len; j++)
            bits = bits << 8 | k[j];
    }
    return bits >> i % 8;
}

/* The `count` bits of k from bit i on. */
MF_INLINE int mf_recode_bits(const uint8_t *k, size_t len, size_t i, int count)
{
    return (int)(mf_recode_ahead(k, len, i) & ((1u << count) - 1));
}

MF_UNUSED static void mf_recode_binary(int8_t *digits, const uint8_t *k, size_t len, int w)
{
    (void)w;
    for (size_t i = 0; i < 8 * len; i++)
        digits[i] = (int8_t)mf_recode_bits(k, len, i, 1);
}

/* The width-w non-adjacent form: w - 1 zeros follow each digit. */
MF_UNUSED static void mf_recode_wnaf(int8_t *digits, const uint8_t *k, size_t len, int w)
{
    uint32_t carry = 0;

    for (size_t i = 0; i <= 8 * len;) {
        uint32_t rest = mf_recode_ahead(k, len, i) + carry;
        int zeros = mf_word_trailing_zeros_vartime(rest | 1u << 16), digit;

        i += (size_t)zeros;
        if (zeros < 16) {
            digit = (int)(rest >> zeros & ((1u << w) - 1));
            carry = (uint32_t)digit >> (w - 1);
            digits[i] = (int8_t)(digit - (int)(carry << w));
            i += (size_t)w;
        }
    }
}

MF_UNUSED static void mf_recode_naf(int8_t *digits, const uint8_t *k, size_t len, int w)
{
    (void)w;
    mf_recode_wnaf(digits, k, len, 2);
}

/* Windows that slide down the non-adjacent form, each as long as its value allows. */
MF_UNUSED static void mf_recode_sliding(int8_t *digits, const uint8_t *k, size_t len, int w)
{
    const int limit = 1 << (w - 1);

    mf_recode_wnaf(digits, k, len, 2);
    for (size_t top = 8 * len; top > 0; top--) {
        int value = digits[top];
        size_t end = top;

        for (size_t i = top; value != 0 && i-- > 0 && top - i < (size_t)w;) {
            value = 2 * value + digits[i];
            if (digits[i] != 0 && -limit < value && value < limit) {
                digits[end] = 0;
                digits[end = i] = (int8_t)value;
            }
        }
        top = end > 0 ? end : 1;
    }
}

/* One signed digit for every w bits. An even one moves up by its factors of 2. */
MF_UNUSED static void mf_recode_fixed(int8_t *digits, const uint8_t *k, size_t len, int w)
{
    int carry = 0;

    for (size_t i = 0; i <= 8 * len; i += (size_t)w) {
        int digit = mf_recode_bits(k, len, i, w) + carry;
        size_t place = i;

        carry = digit > 1 << (w - 1);
        digit -= carry << w;
        for (; digit != 0 && digit % 2 == 0; digit /= 2)
            place++;
        if (digit != 0)
            digits[place] = (int8_t)digit;
    }
}

/* Drops leading zero bytes, and gives the number of bits that remain. */
MF_UNUSED static size_t mf_recode_trim(const uint8_t **k, size_t *len)
{
    size_t bits = 0;

    for (; *len > 0 && **k == 0; --*len)
        ++*k;
    for (unsigned top = *len > 0 ? **k : 0; top != 0; top >>= 1)
        bits++;
    return *len > 0 ? bits + 8 * (*len - 1) : 0;
}
