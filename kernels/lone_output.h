/* Per model: what cells and in-kernel calls share. Each integrates to one time. */

#include "solver/restart.h"

#define PSODA_OWN_METHOD (PSODA_IS_LSODA ? PSODA_METHOD_LSODA : PSODA_METHOD_ONESTEP)

PSODA_FN system_io lone_output(const double *time, double *y, ptrdiff_t stride)
{
#ifdef __cplusplus
    system_io io = {};
#else
    system_io io = {0};
#endif
    io.times = time;
    io.y = y;
    io.count = io.rows = 1;
    io.stride = stride;
    return io;
}
