/* Runs one pass of a CPU kernel on the calling thread and, if it proves long enough, on more. */
#ifndef PSODA_RUNTIME_TEAM_H
#define PSODA_RUNTIME_TEAM_H

#include "runtime/call.h"

psoda_status psoda_run_team(const psoda_cpu_kernel *kernel, const psoda_job *job, int threads,
                            psoda_call *call, psoda_error *error);

#endif
