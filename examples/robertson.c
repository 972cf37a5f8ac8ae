/* Robertson's (1966) stiff reactions: A -> B, B + C -> A + C, and 2 B -> B + C. */
void rhs(double t, const double *y, const double *p, double *f)
{
    const double decay = p[0] * y[0];
    const double recovery = p[1] * y[1] * y[2];
    const double conversion = p[2] * y[1] * y[1];
    f[0] = recovery - decay;
    f[1] = decay - recovery - conversion;
    f[2] = conversion;
}
