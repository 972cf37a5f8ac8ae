/* A bistable front that crosses an insulated grid of 35 by 10 cells. p: diffusion, and the
 * threshold. */
enum { ROWS = 35, COLUMNS = 10 };

void rhs(double t, const double *y, const double *p, double *f)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            const int i = row * COLUMNS + column;
            const double around = y[row > 0 ? i - COLUMNS : i] +
                                  y[row < ROWS - 1 ? i + COLUMNS : i] + y[column > 0 ? i - 1 : i] +
                                  y[column < COLUMNS - 1 ? i + 1 : i];
            f[i] = p[0] * (around - 4 * y[i]) + y[i] * (1 - y[i]) * (y[i] - p[1]);
        }
}
