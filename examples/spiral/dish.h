/* The problem: a square dish with closed walls, in which only the activator diffuses. A broken wave
 * front curls up into a spiral. */
#ifndef SPIRAL_DISH_H
#define SPIRAL_DISH_H

#ifdef __CUDACC__
#define ANYWHERE static __host__ __device__
#else
#define ANYWHERE static
#endif

#define SPACING 0.25
#define EPSILON 0.02
#define FACTOR 1.4
#define Q 0.002
#define REST 0.0117

/* The activator's rate of change in a cell by diffusion; its values are stride apart. */
ANYWHERE double diffusion(const double *u, long stride, long side, long cell)
{
    const long row = cell / side;
    const long column = cell % side;
    const double neighbours = u[stride * (column > 0 ? cell - 1 : cell)] +
                              u[stride * (column + 1 < side ? cell + 1 : cell)] +
                              u[stride * (row > 0 ? cell - side : cell)] +
                              u[stride * (row + 1 < side ? cell + side : cell)];
    return (neighbours - 4 * u[stride * cell]) / (SPACING * SPACING);
}

/* An excited strip from one wall to the middle, with spent medium behind it. */
static void set_start(long side, long cell, double *u, double *v)
{
    const long ahead = cell / side - side / 2;
    const int in_half = cell % side < side / 2;
    *u = in_half && ahead >= 0 && ahead < 3 ? 0.8 : REST;
    *v = in_half && ahead < 0 ? 0.2 : REST;
}

#endif
