/* The parts of the standard headers that models use. library.c has the functions. */
#include <string.h>

#include "model/c/token.h"

_Static_assert(sizeof(int) == 4 && sizeof(long) == 8, "the front end assumes LP64");

const char psoda_c_prelude[] = "#define PSODA_DEVICE\n"
                               "#define __STDC__ 1\n"
                               "#define __STDC_VERSION__ 201112L\n"
                               "#define M_E 2.7182818284590452354\n"
                               "#define M_LOG2E 1.4426950408889634074\n"
                               "#define M_LOG10E 0.43429448190325182765\n"
                               "#define M_LN2 0.69314718055994530942\n"
                               "#define M_LN10 2.30258509299404568402\n"
                               "#define M_PI 3.14159265358979323846\n"
                               "#define M_PI_2 1.57079632679489661923\n"
                               "#define M_PI_4 0.78539816339744830962\n"
                               "#define M_1_PI 0.31830988618379067154\n"
                               "#define M_2_PI 0.63661977236758134308\n"
                               "#define M_2_SQRTPI 1.12837916709551257390\n"
                               "#define M_SQRT2 1.41421356237309504880\n"
                               "#define M_SQRT1_2 0.70710678118654752440\n"
                               "#define HUGE_VAL 1e999\n"
                               "#define HUGE_VALF 1e999f\n"
                               "#define INFINITY 1e999f\n"
                               "#define NAN __builtin_nanf(\"\")\n";

static const char sizes[] = "typedef unsigned long size_t; typedef long ptrdiff_t;\n"
                            "#define NULL ((void *)0)\n";

static const char booleans[] = "#define bool _Bool\n#define true 1\n#define false 0\n";

static const char float_limits[] = "#define DBL_EPSILON 0x1p-52\n"
                                   "#define DBL_MIN 0x1p-1022\n"
                                   "#define DBL_MAX 0x1.fffffffffffffp1023\n"
                                   "#define FLT_EPSILON 0x1p-23f\n"
                                   "#define FLT_MIN 0x1p-126f\n"
                                   "#define FLT_MAX 0x1.fffffep127f\n";

static const char integer_limits[] = "#define CHAR_BIT 8\n"
                                     "#define INT_MAX 2147483647\n"
                                     "#define INT_MIN (-2147483647 - 1)\n"
                                     "#define UINT_MAX 4294967295U\n"
                                     "#define LONG_MAX 9223372036854775807L\n"
                                     "#define ULONG_MAX 18446744073709551615UL\n";

static const char sized_integers[] = "typedef signed char int8_t; typedef unsigned char uint8_t;\n"
                                     "typedef short int16_t; typedef unsigned short uint16_t;\n"
                                     "typedef int int32_t; typedef unsigned uint32_t;\n"
                                     "typedef long int64_t; typedef unsigned long uint64_t;\n"
                                     "#define INT32_MAX 2147483647\n"
                                     "#define UINT32_MAX 4294967295U\n";

static const c_header headers[] = {
    {"math.h", "", true},
    {"float.h", float_limits, true},
    {"limits.h", integer_limits, true},
    {"stdbool.h", booleans, true},
    {"stddef.h", sizes, true},
    {"stdint.h", sized_integers, true},
    {"inttypes.h", sized_integers, false},
    {"assert.h", "#define static_assert _Static_assert\n", false},
    {"stdio.h", sizes, false},
    {"stdlib.h", sizes, false},
    {"string.h", sizes, false},
};

const c_header *psoda_c_find_header(const char *name)
{
    for (int i = 0; i < C_COUNT(headers); i++)
        if (strcmp(headers[i].name, name) == 0)
            return &headers[i];
    return NULL;
}

static bool starts_with_any(const char *text, const char *const *prefixes, int count)
{
    for (int i = 0; i < count; i++)
        if (strncmp(text, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

bool psoda_c_may_be_standard(const c_name *name)
{
    static const char *const prefixes[] = {"_",    "FP_",   "HUGE_VAL", "MATH_ERR", "DBL_",
                                           "FLT_", "LDBL_", "PSODA_",   "psoda_"};
    static const char *const integers[] = {"INT",   "UINT",   "CHAR",     "SCHAR",  "UCHAR",
                                           "WCHAR", "SHRT",   "USHRT",    "LONG",   "ULONG",
                                           "LLONG", "ULLONG", "SIZE_MAX", "PTRDIFF"};
    const char *text = name->text;
    const char *last = strrchr(text, '_');
    const char *ending = last ? last : "";
    if (starts_with_any(text, integers, C_COUNT(integers)))
        return psoda_c_is_listed(ending, " _MIN _MAX _BIT _C ");
    if (strncmp(text, "M_", 2) == 0) /* M_PIl, but not M_EARTH */
        return strchr("lf", text[name->length - 1]) != NULL;
    return starts_with_any(text, prefixes, C_COUNT(prefixes)) ||
           (strstr(text, "int") && strcmp(ending, "_t") == 0) ||
           psoda_c_is_listed(text, " NULL bool true false size_t ptrdiff_t wchar_t max_align_t "
                                   "float_t double_t offsetof signgam math_errhandling MAXFLOAT "
                                   "DECIMAL_DIG linux unix ");
}
