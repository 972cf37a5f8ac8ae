#include "benchmarks/measure/support.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

void bench_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(2);
}

void *bench_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        bench_die("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *bench_read_file(const char *path, size_t *size)
{
    struct stat status;
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        bench_die("%s: %s (run from the repository's root)", path, strerror(errno));
    const size_t length = (size_t)status.st_size;
    char *contents = bench_allocate(length + 1, 1);
    if (fread(contents, 1, length, file) != length)
        bench_die("%s: cannot read it", path);
    fclose(file);
    if (size)
        *size = length;
    return contents;
}

double bench_parse_positive(const char *text, const char *what)
{
    char *end;
    const double value = strtod(text, &end);
    if (*end || !isfinite(value) || value <= 0)
        bench_die("%s: '%s' is not a positive number", what, text);
    return value;
}

int bench_parse_count(const char *text, const char *what)
{
    const double value = bench_parse_positive(text, what);
    if (value != floor(value) || value > 1e9)
        bench_die("%s: '%s' is not a whole number up to a billion", what, text);
    return (int)value;
}

int bench_parse_choice(const char *word, const char *const *names, const char *what)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(word, names[i]) == 0)
            return i;
    fputs("choose from:", stderr);
    for (int i = 0; names[i]; i++)
        fprintf(stderr, " %s", names[i]);
    bench_die("\n%s: there is no '%s'", what, word);
}

double bench_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void bench_in_parallel(int n_threads, void *(*work)(void *), void *context)
{
    pthread_t *threads = bench_allocate((size_t)n_threads, sizeof(pthread_t));
    for (int i = 1; i < n_threads; i++)
        if (pthread_create(&threads[i], NULL, work, context) != 0)
            bench_die("cannot start %d threads", n_threads);
    work(context);
    for (int i = 1; i < n_threads; i++)
        pthread_join(threads[i], NULL);
    free(threads);
}
