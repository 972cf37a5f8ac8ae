/* Robertson's stiff kinetics. 3 states; p = the 3 rate constants. */
void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    const double a = p[0] * y[0], b = p[1] * y[1] * y[1], c = p[2] * y[1] * y[2];
    f[0] = c - a;
    f[1] = a - b - c;
    f[2] = b;
}
