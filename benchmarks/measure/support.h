/* Plumbing for the measuring programs. What cannot be done ends the program with a message. */
#ifndef BENCHMARKS_MEASURE_SUPPORT_H
#define BENCHMARKS_MEASURE_SUPPORT_H

#include <stddef.h>

__attribute__((noreturn, format(printf, 1, 2))) void bench_die(const char *format, ...);

/* Zeroed. */
void *bench_allocate(size_t count, size_t size);

/* The contents and a terminating zero, which *size does not count; size may be NULL. */
void *bench_read_file(const char *path, size_t *size);

/* A finite number above zero, and a whole one up to a billion; `what` is for the message. */
double bench_parse_positive(const char *text, const char *what);
int bench_parse_count(const char *text, const char *what);

/* The position of word in names, which ends with NULL. */
int bench_parse_choice(const char *word, const char *const *names, const char *what);

double bench_seconds(void);

/* Calls work(context) on n_threads threads at once, this one among them. */
void bench_in_parallel(int n_threads, void *(*work)(void *), void *context);

#endif
