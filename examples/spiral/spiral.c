/* A reaction-diffusion simulation by Strang splitting: half a step of diffusion, a step of stiff
 * chemistry in every cell, and half a step of diffusion. The chemistry runs either as a call from
 * the host or inside a kernel of ours.
 *
 *   spiral host|kernel SIDE END STEPS NAME    writes NAME.ppm, and the fields to NAME.f64 */
#include <polysoda/cells.h>
#include <stdio.h>

#include "device_or_host.h"
#include "dish.h"
#include "oregonator_device.h"
#include "oregonator_model.h"

enum { STATES = 2, PARAMS = 3, LARGEST_SIDE = 16384 };

/* Each state is a field: the activator of every cell, then the catalyst. */
typedef struct {
    long side, count;
    double *y, *halfway, *params;
    psoda_hint *hints;
    psoda_outcome *outcomes;
    unsigned char *failed; /* ever */
} dish;

/* ---- The two ways to call the solver. ---- */

static bool react_from_host(psoda_stepper *stepper, dish d, double dt, psoda_error *error)
{
    psoda_cells cells;
    memset(&cells, 0, sizeof cells);
    cells.n_cells = (size_t)d.count;
    cells.y = d.y;
    cells.y_strides.cell = 1;
    cells.y_strides.value = d.count;
    cells.params = d.params;
    cells.param_strides.value = 1;
    cells.hints = d.hints;
    cells.outcomes = d.outcomes;
    return psoda_advance(stepper, &cells, 0, dt, NULL, error) == PSODA_OK;
}

KERNEL void react_in_kernel(const BY_VALUE psoda_settings settings, dish d, double dt)
{
    FOR_EACH (cell, d.count) {
        PSODA_CONTEXT(oregonator_onestep, solver, &settings);
        oregonator_onestep_start(&solver, 0, dt, d.y + cell, d.count, d.params, &d.hints[cell]);
        d.outcomes[cell] = oregonator_onestep_finish(&solver, d.y + cell, d.count, &d.hints[cell]);
    }
}

/* ---- The rest of the simulation. ---- */

KERNEL void note_failures(dish d)
{
    FOR_EACH (cell, d.count)
        d.failed[cell] |= d.outcomes[cell].ending != PSODA_SUCCESS;
}

KERNEL void add_diffusion(dish d, const double *slope_at, double dt, double *result)
{
    FOR_EACH (cell, d.count)
        result[cell] = d.y[cell] + dt * diffusion(slope_at, 1, d.side, cell);
}

/* By the midpoint rule. */
static void diffuse(dish d, double dt)
{
    LAUNCH(add_diffusion, d.count)(d, d.y, dt / 2, d.halfway);
    LAUNCH(add_diffusion, d.count)(d, d.halfway, dt, d.y);
}

static bool simulate(dish d, bool in_kernel, double dt, long steps, psoda_error *error)
{
    static psoda_options options;
    static psoda_stepper_options setup;
    options.rtol = 1e-4;
    options.atol = 1e-8;
    setup.max_cells = (size_t)d.count;
    setup.memory = MEMORY;
    psoda_settings settings;
    psoda_stepper *stepper = NULL;
    bool going = (in_kernel ? psoda_make_settings(STATES, &options, &settings, error)
                            : psoda_stepper_create(oregonator_model(), &setup, &options, &stepper,
                                                   error)) == PSODA_OK;
    for (long step = 0; step < steps && going; step++) {
        diffuse(d, dt / 2);
        if (in_kernel)
            LAUNCH(react_in_kernel, d.count)(settings, d, dt);
        else
            going = react_from_host(stepper, d, dt, error);
        LAUNCH(note_failures, d.count)(d);
        diffuse(d, dt / 2);
    }
    psoda_cell_counts last;
    going = going && (!stepper || psoda_stepper_wait(stepper, NULL, &last, error) == PSODA_OK);
    psoda_stepper_free(stepper);
    return going;
}

static FILE *create(const char *name, const char *ending)
{
    char path[4096];
    snprintf(path, sizeof path, "%s.%s", name, ending);
    return fopen(path, "wb");
}

static bool finish(FILE *file)
{
    const bool written = file && !ferror(file);
    return file && fclose(file) == 0 && written;
}

static int shade(double value)
{
    return (int)(255 * fmin(fmax(value, 0), 1));
}

static bool save(const char *name, long side, const double *y)
{
    const long count = side * side;
    FILE *picture = create(name, "ppm");
    FILE *fields = create(name, "f64");
    if (picture && fields) {
        fprintf(picture, "P6 %ld %ld 255\n", side, side);
        for (long cell = 0; cell < count; cell++)
            fprintf(picture, "%c%c%c", shade(1.3 * y[cell]), shade(y[cell] + 2 * y[count + cell]),
                    shade(0.15 + 5 * y[count + cell]));
        fwrite(y, sizeof *y, (size_t)(STATES * count), fields);
    }
    const bool has_picture = finish(picture);
    return finish(fields) && has_picture;
}

/* y has room for the fields on the host. Returns what went wrong, or NULL. */
static const char *run(dish d, double *y, bool in_kernel, double dt, long steps, const char *name)
{
    static psoda_error error;
    const double params[PARAMS] = {EPSILON, FACTOR, Q};
    const size_t bytes = STATES * (size_t)d.count * sizeof *y;
    for (long cell = 0; cell < d.count; cell++)
        set_start(d.side, cell, &y[cell], &y[d.count + cell]);
    if (!copy(d.y, y, bytes) || !copy(d.params, params, sizeof params))
        return "cannot copy to the device";
    if (!simulate(d, in_kernel, dt, steps, &error))
        return error.message;
    if (!copy(y, d.failed, (size_t)d.count) || memchr(y, 1, (size_t)d.count) ||
        !copy(y, d.y, bytes))
        return "the device or some cells failed";
    double total = 0;
    for (long cell = 0; cell < d.count; cell++)
        total += y[cell];
    printf("mean activator %.7f\n", total / (double)d.count);
    return save(name, d.side, y) ? NULL : "cannot write the results";
}

int main(int argc, char **argv)
{
    const long side = argc == 6 ? strtol(argv[2], NULL, 10) : 0;
    const long steps = argc == 6 ? strtol(argv[4], NULL, 10) : 0;
    const double dt = steps > 0 ? strtod(argv[3], NULL) / (double)steps : 0;
    if (side < 2 || side > LARGEST_SIDE || !(dt > 0 && dt <= SPACING * SPACING / 2) ||
        (strcmp(argv[1], "host") != 0 && strcmp(argv[1], "kernel") != 0)) {
        fprintf(stderr,
                "Usage: spiral host|kernel SIDE END STEPS NAME, such as: host 128 8 800 spiral\n"
                "Diffusion is unstable if END / STEPS is above %g.\n",
                SPACING * SPACING / 2);
        return EXIT_FAILURE;
    }
    const size_t count = (size_t)(side * side);
    const dish d = {side,
                    side * side,
                    (double *)zeroed(STATES * count * sizeof(double)),
                    (double *)zeroed(count * sizeof(double)),
                    (double *)zeroed(PARAMS * sizeof(double)),
                    (psoda_hint *)zeroed(count * sizeof(psoda_hint)),
                    (psoda_outcome *)zeroed(count * sizeof(psoda_outcome)),
                    (unsigned char *)zeroed(count)};
    double *y = (double *)malloc(STATES * count * sizeof *y);
    const char *trouble = y && d.y && d.halfway && d.params && d.hints && d.outcomes && d.failed
                              ? run(d, y, strcmp(argv[1], "kernel") == 0, dt, steps, argv[5])
                              : "there is no device, or too little memory";
    if (trouble)
        fprintf(stderr, "%s\n", trouble);
    void *arrays[] = {d.y, d.halfway, d.params, d.hints, d.outcomes, d.failed};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        release(arrays[k]);
    free(y);
    return trouble ? EXIT_FAILURE : EXIT_SUCCESS;
}
