/* A libFuzzer harness for the model compiler, from source text to the written unit.
 * tests/fuzz/run.sh builds and runs it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "model/equations.h"
#include "state/key.h"

enum { STATES = 3, PARAMS = 3 };

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void compile(const char *source, const psoda_model_options *options)
{
    psoda_error error = {0};
    psoda_model *model = NULL;
    const psoda_status status = psoda_model_from_source(source, options, &model, &error);
    psoda_model_free(model);
    if (status != PSODA_OK) {
        require(status == PSODA_BAD_MODEL && error.status == status && error.message[0]);
        return;
    }
    psoda_equations *equations = NULL;
    require(psoda_equations_from_source(source, options, &equations, &error) == PSODA_OK);
    unsigned keys = 1U << PSODA_KEY_LSODA;
    if (psoda_equations_info(equations)->jacobian != PSODA_JACOBIAN_DIFFERENCES)
        keys |= 1U << PSODA_KEY_ONESTEP;
    char *unit = NULL;
    require(psoda_write_unit(equations, "fuzzed", keys, &unit, &error) == PSODA_OK);
    free(unit);
    psoda_equations_free(equations);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *source = calloc(size + 1, 1);
    if (!source)
        return 0;
    memcpy(source, data, size);
    compile(source, &(psoda_model_options){.n_states = STATES, .n_params = PARAMS});
    free(source);
    return 0;
}
