/* Brusselator: stiff reaction-diffusion on 32 cells; the Jacobian has a band of 2 + 2.
 * 64 states: u0 v0 u1 v1 ... p = the reaction constant B and the diffusion rate. */
void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    for (int c = 0; c < 32; c++) {
        const int i = 2 * c;
        const double u = y[i], v = y[i + 1], uuv = u * u * v;
        const double ul = c ? y[i - 2] : 1, ur = c < 31 ? y[i + 2] : 1;
        const double vl = c ? y[i - 1] : 3, vr = c < 31 ? y[i + 3] : 3;
        f[i] = 1 + uuv - (p[0] + 1) * u + p[1] * (ul - 2 * u + ur);
        f[i + 1] = p[0] * u - uuv + p[1] * (vl - 2 * v + vr);
    }
}
