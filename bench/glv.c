/* The two table layouts of Bos, Costello, Hisil and Lauter, on one generated library. The joint
 * table is written here, from the same kernels and pieces; the other is the library's own. */
#include "c.c"

#include <time.h>

#define JOIN(a, b) a##_##b
#define EXPAND(a, b) JOIN(a, b)
#define KERNEL(job) path->EXPAND(SYSTEM, job)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define PIECES COUNT(c_glv_subgroup.quotients)
#define PIECE_BYTES COUNT(((c_glv_piece *)0)->size)
#define COORDINATES COUNT(((c_ladder *)0)->pair[0])
#define SUMS (1 << PIECES)

/* table[s] is the sum of the terms whose bits are set in s, by mixed additions and one inversion.
 * No guard is heeded: on random elements none fires, and the caller checks the result. */
static void joint_table(const c_curve *C, c_entry *table, const c_entry *terms)
{
    const c_path *path = c_path_here();
    c_fe sums[SUMS][COORDINATES], inverses[SUMS];
    size_t count = 0;

    for (int j = 0; j < PIECES; j++) {
        table[1 << j] = terms[j];
        KERNEL(lift)(C, sums[1 << j], terms[j].c, NULL, NULL);
        for (int s = 1; s < 1 << j; s++) {
            KERNEL(madd)(C, sums[s + (1 << j)], sums[s], terms[j].c, NULL);
            KERNEL(norm_before)(C, &inverses[count++], sums[s + (1 << j)], NULL, NULL);
        }
    }
    c_field_inv_batch_vartime(&C->field, inverses, inverses, count);
    for (int s = SUMS - 1; s > 0; s--) {
        if (s & (s - 1)) {
            KERNEL(norm_after)(C, table[s].c, sums[s], &inverses[--count], NULL);
            table[s].weight = C_GENUS;
        }
    }
}

static void joint_mul(c_point *r, const c_point *a, const uint8_t *k, size_t len)
{
    const c_curve *C = &c_the_curve;
    const c_path *path = c_path_here();
    c_glv_piece pieces[PIECES];
    c_entry terms[PIECES], table[SUMS];
    c_ladder L = {0};

    c_glv_split(&c_glv_subgroup, pieces, k, len);
    c_entry_from_point(C, &terms[0], a);
    for (int j = 1; j < PIECES; j++)
        c_glv_map(C, &terms[j], &terms[j - 1], path);
    for (int j = 0; j < PIECES; j++) {
        for (int v = C_GENUS; pieces[j].negative && v < 2 * C_GENUS; v++)
            c_field_neg(&C->field, &terms[j].c[v], &terms[j].c[v]);
    }
    joint_table(C, table, terms);
    for (int i = 0; i < 8 * PIECE_BYTES; i++) {
        int s = 0;

        for (int j = 0; j < PIECES; j++)
            s |= (pieces[j].size[i / 8] >> (7 - i % 8) & 1) << j;
        c_ladder_dbl(C, &L, path);
        if (s != 0)
            c_ladder_add(C, &L, &table[s], path);
    }
    c_ladder_leave(C, r, &L);
}

static void plain_mul(c_point *r, const c_point *a, const uint8_t *k, size_t len)
{
    c_ladder_mul(&c_the_curve, r, a, k, len);
}

/* Scalar code, as for the other two, even where vector lanes are faster. */
static void separate_mul(c_point *r, const c_point *a, const uint8_t *k, size_t len)
{
    c_glv_mul_by(&c_the_curve, r, &c_glv_subgroup, a, k, len);
}

/* Nanoseconds for a chain of `count` multiplications from the generator, whose end is encoded. */
double time_layout(size_t layout, uint8_t *out, const uint8_t *k, size_t len, size_t count)
{
    static void (*const layouts[])(c_point *, const c_point *, const uint8_t *, size_t) = {
        plain_mul, joint_mul, separate_mul};
    struct timespec start, end;
    c_point a;

    c_generator(&a);
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (size_t i = 0; i < count; i++)
        layouts[layout](&a, &a, k + i * len, len);
    clock_gettime(CLOCK_MONOTONIC, &end);
    c_encode(out, &a);
    return (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
}
