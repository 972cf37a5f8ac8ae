/* The Belousov-Zhabotinsky reaction in Tyson and Fife's two variables: a fast activator and a slow
 * catalyst. p = epsilon, the stoichiometric factor, and q. */
void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    f[0] = (y[0] * (1 - y[0]) - p[1] * y[1] * (y[0] - p[2]) / (y[0] + p[2])) / p[0];
    f[1] = y[0] - y[1];
}
