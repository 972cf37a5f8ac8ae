/* Van der Pol: stiffness grows with mu. 2 states; p = mu. */
void rhs(double t, const double *y, const double *p, double *f)
{
    (void)t;
    f[0] = y[1];
    f[1] = p[0] * (1 - y[0] * y[0]) * y[1] - y[0];
}
