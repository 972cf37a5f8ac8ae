/* Checks the cells of a call. Nothing here reads their arrays, which may be on a device. */
#include "runtime/checks.h"

#include <stdint.h>

/* No array spans more doubles, so that no sum of two offsets overflows. */
#define LONGEST_REACH ((ptrdiff_t)1 << 56)

typedef struct {
    const char *name;
    const void *data;
    size_t size, alignment; /* of a value */
    psoda_strides strides;
    size_t values; /* in a cell */
    bool written;
} cell_array;

#define OF_TYPE(type) sizeof(type), _Alignof(type)

static bool reach_of(ptrdiff_t stride, size_t count, ptrdiff_t *reach)
{
    return !__builtin_mul_overflow(stride, count - 1, reach) &&
           *reach<LONGEST_REACH && * reach> - LONGEST_REACH;
}

static psoda_status add_span(const cell_array *array, size_t n_cells, psoda_spans *spans,
                             psoda_error *error)
{
    ptrdiff_t across = 0;
    ptrdiff_t along = 0;
    if (!array->data || array->values == 0)
        return PSODA_OK;
    if (!reach_of(array->strides.cell, n_cells, &across) ||
        !reach_of(array->strides.value, array->values, &along))
        return PSODA_REFUSE("the strides of %s overflow", array->name);
    if ((uintptr_t)array->data % array->alignment != 0)
        return PSODA_REFUSE("%s is not aligned for its type", array->name);
    const ptrdiff_t lowest = (across < 0 ? across : 0) + (along < 0 ? along : 0);
    const ptrdiff_t past = across + along - lowest + 1;
    const char *data = array->data;
    spans->of[spans->count++] = (psoda_span){array->name, data + lowest * (ptrdiff_t)array->size,
                                             data + past * (ptrdiff_t)array->size, array->written};
    return PSODA_OK;
}

static size_t magnitude(ptrdiff_t stride)
{
    return stride < 0 ? -(size_t)stride : (size_t)stride;
}

/* Two values meet if some cells across come to some values along: the fewest of each that do are
 * the other's stride over their common divisor. */
static bool values_meet(psoda_strides strides, size_t n_cells, size_t n_values)
{
    const size_t cell = magnitude(strides.cell);
    const size_t value = magnitude(strides.value);
    if (cell == 0 || value == 0)
        return (cell == 0 && n_cells > 1) || (value == 0 && n_values > 1);
    size_t divisor = cell;
    for (size_t rest = value; rest != 0;) {
        const size_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return value / divisor < n_cells && cell / divisor < n_values;
}

static psoda_strides filled_in(psoda_strides strides, int n_values)
{
    return strides.cell == 0 && strides.value == 0 ? (psoda_strides){n_values, 1} : strides;
}

static psoda_status check_presence(const psoda_model_info *model,
                                   const psoda_stepper_options *setup, const psoda_cells *cells,
                                   psoda_error *error)
{
    const psoda_pause *pause = &cells->pause;
    if (!cells->y || !cells->outcomes || (!cells->params && model->n_params > 0))
        return PSODA_REFUSE("%s is NULL", !cells->y          ? "y"
                                          : !cells->outcomes ? "outcomes"
                                                             : "params");
    if (cells->sizes && !model->any_size)
        return PSODA_REFUSE("sizes is given, but the model has one size; make it with any_size");
    if (cells->time_stride != 0 && !cells->times)
        return PSODA_REFUSE("time_stride is given, but times is NULL");
    if ((cells->scratch != NULL) != setup->callers_scratch)
        return PSODA_REFUSE("give scratch if, and only if, the stepper has callers_scratch");
    if (pause->records && !setup->pauses)
        return PSODA_REFUSE("pause is given, but the stepper was made without pauses");
    if (!pause->records && (pause->attempts || pause->at_time || pause->resume))
        return PSODA_REFUSE("pause.records is NULL; cells need it to pause or resume");
    if (pause->at_time && isnan(pause->t))
        return PSODA_REFUSE("pause.t is NaN");
    return PSODA_OK;
}

/* The first spans are of strided arrays, which may be fields of one struct. Only those that begin
 * together surely collide. */
static psoda_status check_overlaps(const psoda_spans *spans, int strided, psoda_error *error)
{
    for (int i = 0; i < spans->count; i++) {
        for (int j = 0; j < i; j++) {
            const psoda_span *one = &spans->of[i];
            const psoda_span *other = &spans->of[j];
            const bool meet = i < strided ? one->start == other->start
                                          : (uintptr_t)one->start < (uintptr_t)other->end &&
                                                (uintptr_t)other->start < (uintptr_t)one->end;
            if (meet && (one->written || other->written))
                return PSODA_REFUSE("%s overlaps %s; give each an array of its own", one->name,
                                    other->name);
        }
    }
    return PSODA_OK;
}

psoda_status psoda_check_cells(const psoda_model_info *model, const psoda_stepper_options *setup,
                               const psoda_stepper_info *info, psoda_cells *cells,
                               psoda_spans *spans, psoda_error *error)
{
    const size_t n = (size_t)model->n_states;
    const ptrdiff_t n_cells = (ptrdiff_t)cells->n_cells;
    if (check_presence(model, setup, cells, error) != PSODA_OK)
        return PSODA_BAD_ARGUMENT;
    cells->y_strides = filled_in(cells->y_strides, model->n_states);
    cells->param_strides = filled_in(cells->param_strides, model->n_params);
    if (values_meet(cells->y_strides, cells->n_cells, n))
        return PSODA_REFUSE("y_strides {%td, %td} make values of y overlap", cells->y_strides.cell,
                            cells->y_strides.value);
    enum { STRIDED_ARRAYS = 4 };
    const cell_array arrays[PSODA_MAX_SPANS] = {
        {"y", cells->y, OF_TYPE(double), cells->y_strides, n, true},
        {"reached", cells->reached, OF_TYPE(double), cells->y_strides, n, true},
        {"params", cells->params, OF_TYPE(double), cells->param_strides, (size_t)model->n_params,
         false},
        {"times", cells->times, OF_TYPE(double), {cells->time_stride, 1}, 2, false},
        {"outcomes", cells->outcomes, OF_TYPE(psoda_outcome), {1, 0}, 1, true},
        {"active", cells->active, OF_TYPE(char), {1, 0}, 1, false},
        {"hints", cells->hints, OF_TYPE(psoda_hint), {1, 0}, 1, true},
        {"sizes", cells->sizes, OF_TYPE(int), {1, 0}, 1, false},
        {"scratch",
         cells->scratch,
         OF_TYPE(double),
         {0, 1},
         info->scratch_bytes / sizeof(double),
         true},
        {"pause.records",
         cells->pause.records,
         OF_TYPE(double),
         {1, n_cells},
         info->record_length,
         true}};
    int strided = 0;
    spans->count = 0;
    for (int k = 0; k < PSODA_MAX_SPANS; k++) {
        if (add_span(&arrays[k], cells->n_cells, spans, error) != PSODA_OK)
            return PSODA_BAD_ARGUMENT;
        strided = k < STRIDED_ARRAYS ? spans->count : strided;
    }
    return check_overlaps(spans, strided, error);
}
