/* ---- Cantor's algorithm: the group law for every input, in variable time ---- */

MF_UNUSED static void mf_cantor_unpack(const mf_field *F, mf_poly *u, mf_poly *v, const mf_point *a)
{
    int weight = a->weight < MF_GENUS ? (int)a->weight : MF_GENUS;

    mf_poly_set(F, u, a->u, weight);
    u->c[weight] = F->one;
    u->size = weight + 1;
    mf_poly_set(F, v, a->v, weight);
}

/* r = (u made monic, v). */
MF_UNUSED static void mf_cantor_pack(const mf_field *F, mf_point *r, const mf_poly *u,
                                     const mf_poly *v)
{
    int weight = u->size >= 1 && u->size <= MF_GENUS + 1 ? u->size - 1 : 0;
    mf_fe inverse;

    mf_poly_lead_inverse(F, &inverse, u);
    for (int i = 0; i < MF_GENUS; i++) {
        mf_field_mul(F, &r->u[i], i < weight ? &u->c[i] : &mf_field_zero, &inverse);
        r->v[i] = i < weight && i < v->size ? v->c[i] : mf_field_zero;
    }
    r->weight = (mf_word)weight;
}

/* r = a + h. */
MF_UNUSED static void mf_cantor_plus_h(const mf_curve *C, mf_poly *r, const mf_poly *a)
{
    mf_poly h;

    h.size = 0;
#if MF_BINARY
    mf_poly_set(&C->field, &h, C->h, MF_GENUS + 1);
#endif
    mf_poly_add(&C->field, r, a, 1, &h);
}

/* r = f - h*v - v^2. */
MF_UNUSED static void mf_cantor_norm(const mf_curve *C, mf_poly *r, const mf_poly *v)
{
    mf_poly f;

    mf_cantor_plus_h(C, &f, v);
    mf_poly_mul(&C->field, r, v, &f);
    mf_poly_set(&C->field, &f, C->f, 2 * MF_GENUS + 2);
    mf_poly_add(&C->field, r, &f, -1, r);
}

/* (u, v) = the sum of (u, v) and (u2, v2), not reduced.
 *
 * With d = gcd(u, u2, v + v2 + h) = s*u + t*(v + v2 + h) mod u2, the sum is
 * (u*u2/d^2, v + (s*u*(v2 - v) + t*(f - h*v - v^2))/d).
 */
MF_UNUSED static void mf_cantor_compose(const mf_curve *C, mf_poly *u, mf_poly *v,
                                        const mf_poly *u2, const mf_poly *v2)
{
    const mf_field *F = &C->field;
    mf_poly common, d, s, t, sum, work;

    mf_poly_gcd(F, &common, &s, u, u2);
    mf_poly_add(F, &sum, v, 1, v2);
    mf_cantor_plus_h(C, &sum, &sum);
    mf_poly_gcd(F, &d, &t, &sum, &common);

    /* d = t*sum + work*common, so s gains the factor work. */
    mf_poly_mul(F, &work, &t, &sum);
    mf_poly_add(F, &work, &d, -1, &work);
    mf_poly_divide(F, &work, &common);
    mf_poly_mul(F, &s, &s, &work);

    mf_poly_add(F, &work, v2, -1, v);
    mf_poly_mul(F, &s, &s, &work);
    mf_poly_mul(F, &s, &s, u);
    mf_cantor_norm(C, &work, v);
    mf_poly_mul(F, &t, &t, &work);
    mf_poly_add(F, &s, &s, 1, &t);
    mf_poly_divide(F, &s, &d);
    mf_poly_add(F, v, v, 1, &s);

    mf_poly_mul(F, u, u, u2);
    if (d.size > 1) {
        mf_poly_mul(F, &d, &d, &d);
        mf_poly_divide(F, u, &d);
    }
    mf_poly_reduce(F, NULL, v, u);
}

/* r = a + b, for any a and b and any f. r may alias either. */
MF_NOINLINE MF_UNUSED static void mf_cantor_add(const mf_curve *C, mf_point *r, const mf_point *a,
                                                const mf_point *b)
{
    const mf_field *F = &C->field;
    mf_poly u, v, u2, v2;

    if (a->weight == 0 || b->weight == 0) {
        mf_point other = a->weight ? *a : *b;

        *r = other;
        return;
    }
    mf_cantor_unpack(F, &u, &v, a);
    mf_cantor_unpack(F, &u2, &v2, b);
    mf_cantor_compose(C, &u, &v, &u2, &v2);
    for (int step = 0; step < MF_GENUS && u.size > MF_GENUS + 1; step++) {
        mf_cantor_norm(C, &u2, &v);
        mf_poly_reduce(F, &v2, &u2, &u); /* exact: the quotient is v2, and u2 becomes 0 */
        mf_poly_set(F, &u, v2.c, v2.size);
        mf_cantor_plus_h(C, &v, &v);
        mf_poly_add(F, &v, &u2, -1, &v);
        mf_poly_reduce(F, NULL, &v, &u);
    }
    mf_cantor_pack(F, r, &u, &v);
}

/* Whether u divides f - h*v - v^2. */
MF_UNUSED static int mf_cantor_on_curve(const mf_curve *C, const mf_point *a)
{
    mf_poly u, v;

    mf_cantor_unpack(&C->field, &u, &v, a);
    mf_cantor_norm(C, &v, &v);
    mf_poly_reduce(&C->field, NULL, &v, &u);
    return v.size == 0;
}
