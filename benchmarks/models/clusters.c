/* Becker and Doering's clusters of 1 to 130 units, which grow and shrink a unit at a time. Every
 * size meets the monomer, so the pattern is an arrow. p: the rates of growth and of shrinking. */
enum { SIZES = 130 };

void rhs(double t, const double *y, const double *p, double *f)
{
    double arriving = 0, consumed = 0;
    for (int i = 0; i < SIZES - 1; i++) {
        const double flux = p[0] * y[0] * y[i] - p[1] * (1 + 4.0 / (i + 1)) * y[i + 1];
        f[i] = arriving - flux;
        arriving = flux;
        consumed += flux;
    }
    f[SIZES - 1] = arriving;
    f[0] -= consumed;
}
