"""Writes a model out for C and Fortran programs, which then need no Python."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path

from ._model import Model, RootRule

C_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,39}")  # with any suffix, short enough for Fortran
PLAIN_BYTE = re.compile(rb"[A-Za-z0-9_ .,:+*/()\[\]-]")
LINE_WIDTH = 100
FORTRAN_SUFFIX = "_module.f90"

HEADER = """\
/* Written by polysoda: what a program needs beside the equations, which CMake builds with
 *
 *   polysoda_add_model(<target> NAME {name} SOURCE {name}.c
 *       {arguments})
 *
 * Add {name}_setup.c to the target's sources, and FEATURES outputs to ask for observables. */
#ifndef {NAME}_SETUP_H
#define {NAME}_SETUP_H

#include <polysoda/events.h>

#ifdef __cplusplus
extern "C" {{
#endif

enum {{
    {NAME}_STATES = {n_states},
    {NAME}_PARAMS = {n_params},
    {NAME}_ROOTS = {n_roots},
    {NAME}_OBSERVABLES = {n_observables}
}};

/* Each list ends with NULL. Quantities are the states, then the observables. */
extern const char *const {name}_quantity_names[];
extern const char *const {name}_param_names[];
extern const char *const {name}_root_names[];

/* An index by name, or -1. */
int {name}_find_quantity(const char *name);
int {name}_find_param(const char *name);

/* For psoda_options.root_rules. Without them, every root acts in both directions. */
extern const psoda_root_rule {name}_root_rules[];

/* Fills in one system's default values, with NaN where the model has none. */
void {name}_defaults(double *y0, double *params);

/* Overwrites the values that the model computes from the others at t0. Call it after changing any.
 * They are: {computed} */
void {name}_initialise(double t0, double *y0, double *params);

#ifdef __cplusplus
}}
#endif

#endif
"""

SETUP = """\
/* Written by polysoda. */
#include "{name}_setup.h"

#include <math.h>
#include <string.h>

const char *const {name}_quantity_names[] = {{{quantity_names}}};
const char *const {name}_param_names[] = {{{param_names}}};
const char *const {name}_root_names[] = {{{root_names}}};
const psoda_root_rule {name}_root_rules[] = {{{root_rules}}};

static const double default_values[] = {{{defaults}}};

static int find(const char *const *names, const char *name)
{{
    for (int k = 0; names[k]; k++) {{
        if (strcmp(names[k], name) == 0)
            return k;
    }}
    return -1;
}}

int {name}_find_quantity(const char *name)
{{
    return find({name}_quantity_names, name);
}}

int {name}_find_param(const char *name)
{{
    return find({name}_param_names, name);
}}

static void unpack(const double *values, double *y0, double *params)
{{
    for (int k = 0; k < {NAME}_STATES; k++)
        y0[k] = values[k];
    for (int k = 0; k < {NAME}_PARAMS; k++)
        params[k] = values[{NAME}_STATES + k];
}}

void {name}_defaults(double *y0, double *params)
{{
    unpack(default_values, y0, params);
}}
"""

NO_ASSIGNMENTS = """
void {name}_initialise(double t0, double *y0, double *params)
{{
    (void)t0;
    (void)y0;
    (void)params;
}}
"""

ASSIGNMENTS = """
/* This rhs gives the initial states, then the parameters. */
static void rhs(double t, const double *y, const double *p, double *f);
{assignments}
void {name}_initialise(double t0, double *y0, double *params)
{{
    double values[{NAME}_STATES + {NAME}_PARAMS];
    rhs(t0, y0, params, values);
    unpack(values, y0, params);
}}
"""

FORTRAN = """\
! Written by polysoda: the Fortran side of {name}_setup.h. As in C, indices count from 0.
module {name}_setup
    use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int
    implicit none

    integer(c_int), parameter :: {name}_states = {n_states}
    integer(c_int), parameter :: {name}_params = {n_params}
    integer(c_int), parameter :: {name}_roots = {n_roots}
    integer(c_int), parameter :: {name}_observables = {n_observables}

    ! Each root's action, direction and at_start.
    integer(c_int), protected, target, bind(c, name="{name}_root_rules") :: &
        {name}_root_rules(3, max({name}_roots, 1))

    interface
{procedures}    end interface
end module
"""

FORTRAN_FIND = """\
        ! The name ends with c_null_char.
        integer(c_int) function {name}_find_{what}(name) &
            bind(c, name="{name}_find_{what}")
            import
            character(kind=c_char), intent(in) :: name(*)
        end function

"""

FORTRAN_VALUES = """\
        subroutine {name}_defaults(y0, params) &
            bind(c, name="{name}_defaults")
            import
            real(c_double), intent(out) :: y0(*), params(*)
        end subroutine

        subroutine {name}_initialise(t0, y0, params) &
            bind(c, name="{name}_initialise")
            import
            real(c_double), value :: t0
            real(c_double), intent(inout) :: y0(*), params(*)
        end subroutine
"""


def _string(text: str) -> str:
    single = (bytes([byte]) for byte in text.encode())
    return (
        '"' + "".join(x.decode() if PLAIN_BYTE.match(x) else f"\\{x[0]:03o}" for x in single) + '"'
    )


def _number(value: float) -> str:
    if math.isfinite(value):
        return repr(float(value))
    return "NAN" if math.isnan(value) else "INFINITY" if value > 0 else "-INFINITY"


def _items(items: Iterable[str]) -> str:
    return "".join(f"\n    {item}," for item in items) + "\n"


def _names(names: Sequence[str] | None, count: int) -> str:
    return _items([*map(_string, names or [""] * count), "NULL"])


def _rule(rule: RootRule) -> str:
    return f"{{PSODA_ROOT_{rule.action.upper()}, {int(rule.direction)}, {int(rule.at_start)}}}"


def _defaults(model: Model) -> list[float]:
    parts = (model.y0, model.n_states), (model.params, model.n_params)
    return [
        x for values, count in parts for x in ([math.nan] * count if values is None else values)
    ]


def _cmake_arguments(model: Model) -> str:
    stated = model._c_options
    words = [f"STATES {model.n_states} PARAMS {model.n_params} ROOTS {model.n_roots}"]
    words += [f"OBSERVABLES {model.n_observables}"]
    words += [flag.upper() for flag in ("opaque", "any_size", "autonomous") if stated.get(flag)]
    if stated.get("band") is not None:
        words += ["BAND", *map(str, stated["band"])]
    if stated.get("pattern") is not None:
        words += ["PATTERN", *(f"{row},{column}" for row, column in stated["pattern"])]
    return "\n *       ".join(textwrap.wrap(" ".join(words), LINE_WIDTH - 20))


def _files(model: Model, name: str, fortran: bool) -> dict[str, str]:
    computed = [f"{array}[{index}]" for array, index in model._computed_at_start()]
    fields = {
        **vars(model.info),
        "name": name,
        "NAME": name.upper(),
        "arguments": _cmake_arguments(model),
        "computed": "\n * ".join(textwrap.wrap(", ".join(computed) or "none", LINE_WIDTH - 20)),
    }
    setup = SETUP.format(
        quantity_names=_names(model._quantity_names(), 0),
        param_names=_names(model.param_names, model.n_params),
        root_names=_names(model.root_names, model.n_roots),
        root_rules=_items(map(_rule, model.root_rules or [RootRule()] * max(model.n_roots, 1))),
        defaults=_items(map(_number, _defaults(model))),
        **fields,
    )
    if computed:
        setup += ASSIGNMENTS.format(assignments=model._start_source(), **fields)
    else:
        setup += NO_ASSIGNMENTS.format(**fields)
    files = {".c": model.to_c(), "_setup.h": HEADER.format(**fields), "_setup.c": setup}
    if fortran:
        finders = (FORTRAN_FIND.format(what=what, name=name) for what in ("quantity", "param"))
        procedures = "".join(finders) + FORTRAN_VALUES.format(name=name)
        files[FORTRAN_SUFFIX] = FORTRAN.format(procedures=procedures, **fields)
    return files


def export(model: Model, path: Path, fortran: bool) -> list[Path]:
    if path.suffix != ".c" or not C_NAME.fullmatch(path.stem):
        raise ValueError(
            f"the output is {path.name!r}; it needs a C name of up to 40 characters, then '.c'"
        )
    module = path.with_name(path.stem + FORTRAN_SUFFIX)
    would_go_stale = module.is_file() and _is_ours(module.read_bytes())
    texts = _files(model, path.stem, fortran or would_go_stale)
    files = {path.with_name(path.stem + suffix): text for suffix, text in texts.items()}
    for file, text in files.items():
        if file.exists() and not _is_replaceable(file, text):
            raise ValueError(f"{file} exists, and polysoda did not write it; remove or rename it")
    path.parent.mkdir(parents=True, exist_ok=True)
    for file, text in files.items():
        file.write_text(text, encoding="utf-8")
    return list(files)


def _is_replaceable(file: Path, text: str) -> bool:
    old = file.read_bytes()
    return _is_ours(old) or old in (b"", text.encode())


def _is_ours(text: bytes) -> bool:
    return b"Written by polysoda" in text.partition(b"\n")[0]
