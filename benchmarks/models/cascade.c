/* Ten kinases, each activated by the one before and reset by a phosphatase. A tier's states are its
 * inactive and active forms and its two complexes. p: the signal, and the rate of binding. */
enum { TIERS = 10 };

void rhs(double t, const double *y, const double *p, double *f)
{
    for (int tier = 0; tier < TIERS; tier++) {
        const int i = 4 * tier;
        const double kinase = tier > 0 ? y[i - 3] : p[0] / (1 + 5 * y[4 * TIERS - 3]);
        const double binding = p[1] * (kinase * y[i] - 0.5 * y[i + 2]);
        const double capture = p[1] * ((0.3 - y[i + 3]) * y[i + 1] - 0.5 * y[i + 3]);
        f[i] = y[i + 3] - binding;
        f[i + 1] = 2 * y[i + 2] - capture;
        f[i + 2] = binding - 2 * y[i + 2];
        f[i + 3] = capture - y[i + 3];
        if (tier > 0)
            f[i - 3] += 2 * y[i + 2] - binding;
    }
}
