void rhs(double t, const double *y, const double *p, double *f)
{
    f[0] = -p[0] * y[0];
}
