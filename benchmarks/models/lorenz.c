/* Lorenz: non-stiff, with a very cheap right-hand side. 3 states; p = rho. */
void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    f[0] = 10 * (y[1] - y[0]);
    f[1] = y[0] * (p[0] - y[2]) - y[1];
    f[2] = y[0] * y[1] - (8.0 / 3.0) * y[2];
}
