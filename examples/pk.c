/* A drug in the gut, y[0], the blood, y[1], and the tissues, y[2], in mg; time is in hours.
 * p: absorption rate, the two volumes, the flow between them, and Vmax and Km of elimination. */
void rhs(double t, const double *y, const double *p, double *f)
{
    const double blood = y[1] / p[1];
    const double exchange = p[3] * (blood - y[2] / p[2]);
    f[0] = -p[0] * y[0];
    f[1] = p[0] * y[0] - exchange - p[4] * blood / (p[5] + blood);
    f[2] = exchange;
}

void observe(double t, const double *y, const double *p, double *values)
{
    values[0] = y[1] / p[1];
}
