/* Diffie-Hellman on the Kummer surface of Gaudry and Schost's curve, in constant time. */
#include <stdio.h>
#include <sys/random.h>

#include "gs.c"

#define SECRET_BYTES 32

/* The curve and its twist both have 16 times a prime as their order. A multiple of 16 therefore
 * removes whatever part of small order a peer's point has. */
static int new_secret(uint8_t k[SECRET_BYTES])
{
    if (getentropy(k, SECRET_BYTES) != 0)
        return -1;
    k[SECRET_BYTES - 1] &= 0xf0;
    return 0;
}

static void public_key(uint8_t out[GS_KUMMER_BYTES], const uint8_t k[SECRET_BYTES])
{
    gs_point generator;
    gs_kummer a;

    gs_generator(&generator);
    gs_to_kummer(&a, &generator);
    gs_kummer_mul(&a, &a, k, SECRET_BYTES);
    gs_kummer_encode(out, &a);
}

/* Returns 0, or -1 if the peer's key is off the surface or of small order. Hash `out` for a key. */
static int shared_secret(uint8_t out[GS_KUMMER_BYTES], const uint8_t k[SECRET_BYTES],
                         const uint8_t peer[GS_KUMMER_BYTES])
{
    const uint8_t cofactor = 16;
    gs_kummer a, cleared, neutral;

    if (gs_kummer_decode(&a, peer) != 0)
        return -1;
    gs_kummer_mul(&cleared, &a, &cofactor, 1);
    gs_kummer_mul(&neutral, &a, &cofactor, 0);
    if (gs_kummer_equal(&cleared, &neutral))
        return -1;
    gs_kummer_mul(&a, &a, k, SECRET_BYTES);
    gs_kummer_encode(out, &a);
    return 0;
}

int main(void)
{
    const uint8_t nothing[SECRET_BYTES] = {0};
    uint8_t secret[2][SECRET_BYTES], key[2][GS_KUMMER_BYTES], shared[2][GS_KUMMER_BYTES];

    for (int i = 0; i < 2; i++) {
        if (new_secret(secret[i]) != 0)
            return 1;
        public_key(key[i], secret[i]);
    }
    for (int i = 0; i < 2; i++) {
        if (shared_secret(shared[i], secret[i], key[!i]) != 0)
            return 1;
        printf("%s computes ", i ? "B" : "A");
        for (int j = 0; j < GS_KUMMER_BYTES; j++)
            printf("%02x", shared[i][j]);
        printf("\n");
    }
    if (memcmp(shared[0], shared[1], GS_KUMMER_BYTES) != 0)
        return 1;

    key[0][GS_KUMMER_BYTES - 1] ^= 1;
    public_key(key[1], nothing);
    for (int i = 0; i < 2; i++)
        if (shared_secret(shared[0], secret[0], key[i]) == 0)
            return 1;
    printf("a damaged key and the neutral one are refused\n");
    return 0;
}
