/* slow.c has a rate too. */
double rate(double k)
{
    return 5 * k;
}

void rhs(double t, const double *y, const double *p, double *f)
{
    f[0] = -rate(p[0]) * y[0];
}
