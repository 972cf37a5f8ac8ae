/* POLLU: stiff air chemistry (Verwer 1994). 20 states; p = the 25 rate constants. */
void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    const double r1 = p[0] * y[0], r2 = p[1] * y[1] * y[3], r3 = p[2] * y[4] * y[1],
                 r4 = p[3] * y[6], r5 = p[4] * y[6], r6 = p[5] * y[6] * y[5], r7 = p[6] * y[8],
                 r8 = p[7] * y[8] * y[5], r9 = p[8] * y[10] * y[1], r10 = p[9] * y[10] * y[0],
                 r11 = p[10] * y[12], r12 = p[11] * y[9] * y[1], r13 = p[12] * y[13],
                 r14 = p[13] * y[0] * y[5], r15 = p[14] * y[2], r16 = p[15] * y[3],
                 r17 = p[16] * y[3], r18 = p[17] * y[15], r19 = p[18] * y[15],
                 r20 = p[19] * y[16] * y[5], r21 = p[20] * y[18], r22 = p[21] * y[18],
                 r23 = p[22] * y[0] * y[3], r24 = p[23] * y[18] * y[0], r25 = p[24] * y[19];
    f[0] = -r1 - r10 - r14 - r23 - r24 + r2 + r3 + r9 + r11 + r12 + r22 + r25;
    f[1] = -r2 - r3 - r9 - r12 + r1 + r21;
    f[2] = -r15 + r1 + r17 + r19 + r22;
    f[3] = -r2 - r16 - r17 - r23 + r15;
    f[4] = -r3 + 2 * r4 + r6 + r7 + r13 + r20;
    f[5] = -r6 - r8 - r14 - r20 + r3 + 2 * r18;
    f[6] = -r4 - r5 - r6 + r13;
    f[7] = r4 + r5 + r6 + r7;
    f[8] = -r7 - r8;
    f[9] = -r12 + r7 + r9;
    f[10] = -r9 - r10 + r8 + r11;
    f[11] = r9;
    f[12] = -r11 + r10;
    f[13] = -r13 + r12;
    f[14] = r14;
    f[15] = -r18 - r19 + r16;
    f[16] = -r20;
    f[17] = r20;
    f[18] = -r21 - r22 - r24 + r23 + r25;
    f[19] = -r25 + r24;
}
