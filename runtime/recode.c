/* ---- Scalars as signed digits. Variable time. ----
 *
 * Each function writes the big-endian k of len bytes as the sum of digits[i] * 2^i, for i from 0
 * to 8*len. The digits must be zero beforehand. Those that it sets are odd, and below 2^(w-1) in
 * size, for w from 2 to 8. */

/* The `count` bits of k from bit i on, for count <= 8. */
MF_INLINE int mf_recode_bits(const uint8_t *k, size_t len, size_t i, int count)
{
    unsigned low = i / 8 < len ? k[len - 1 - i / 8] : 0;
    unsigned high = i / 8 + 1 < len ? k[len - 2 - i / 8] : 0;

    return (int)((low | high << 8) >> i % 8 & ((1u << count) - 1));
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
    int carry = 0;

    for (size_t i = 0; i <= 8 * len;) {
        int digit = mf_recode_bits(k, len, i, w) + carry;

        if (digit % 2 == 0) {
            i++;
            continue;
        }
        carry = digit >> (w - 1);
        digits[i] = (int8_t)(digit - (carry << w));
        i += (size_t)w;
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
