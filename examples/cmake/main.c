/* Prints an element of the group, and 1000 times that element. */
#include <stdio.h>

#include "jac.h"

static void print(const jac_point *a)
{
    uint8_t bytes[JAC_POINT_BYTES];

    jac_encode(bytes, a);
    for (size_t i = 0; i < sizeof bytes; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

int main(void)
{
    const uint8_t thousand[] = {0x03, 0xe8};
    jac_point a;

    jac_from_seed(&a, 1);
    print(&a);
    jac_mul_vartime(&a, &a, thousand, sizeof thousand);
    print(&a);
    return 0;
}
