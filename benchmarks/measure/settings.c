#include "benchmarks/measure/settings.h"

#include <getopt.h>
#include <sched.h>
#include <string.h>

#include "benchmarks/measure/engine.h"
#include "benchmarks/measure/support.h"

enum { DEFAULT_REPEATS = 4 };

static const char USAGE[] =
    "Prints one CSV row for each timed run. Run from the repository's root. Lists take commas.\n"
    "  --workloads LIST  names, or the groups 'workloads' (default), 'others' and 'testset'\n"
    "  --variants LIST   default: all\n"
    "  --device NAME     cpu (default); cuda; or with host arrays, cuda-host or auto\n"
    "  --threads N       on the CPU; default: one a core\n"
    "  --scales LIST     of both nominal tolerances; default: those round the target error\n"
    "  --rtols LIST      in place of --scales; atol keeps its ratio to rtol\n"
    "  --systems LIST    rising; default: the full batch on a GPU, enough to time on the CPU\n"
    "  --outputs N       evenly spaced output times; default 1\n"
    "  --repeats N       the best of N runs (default 4), or of fewer if they are long\n"
    "  --storage NAME    default, auto, local or strided\n"
    "  --full-spans      do not cut the test set's two longest runs short";

static const struct option OPTIONS[] = {{"workloads", required_argument, NULL, 'w'},
                                        {"variants", required_argument, NULL, 'v'},
                                        {"device", required_argument, NULL, 'd'},
                                        {"threads", required_argument, NULL, 't'},
                                        {"scales", required_argument, NULL, 's'},
                                        {"rtols", required_argument, NULL, 'r'},
                                        {"systems", required_argument, NULL, 'n'},
                                        {"outputs", required_argument, NULL, 'o'},
                                        {"repeats", required_argument, NULL, 'k'},
                                        {"storage", required_argument, NULL, 'm'},
                                        {"full-spans", no_argument, NULL, 'f'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};

static int next_slot(int *count)
{
    if (*count == BENCH_LIST_SIZE)
        bench_die("a list may have at most %d items", BENCH_LIST_SIZE);
    return (*count)++;
}

static void add_problems(bench_settings *settings, const char *word)
{
    if (strcmp(word, "workloads") == 0)
        for (int i = 0; i < BENCH_N_WORKLOADS; i++)
            settings->problems[next_slot(&settings->n_problems)] = bench_workloads[i].name;
    else if (strcmp(word, "others") == 0)
        for (int i = BENCH_N_WORKLOADS; i < BENCH_N_MODELS; i++)
            settings->problems[next_slot(&settings->n_problems)] = bench_workloads[i].name;
    else if (strcmp(word, "testset") == 0)
        for (int i = 0; i < TESTSET_PROBLEMS; i++)
            settings->problems[next_slot(&settings->n_problems)] = testset[i]->name;
    else
        settings->problems[next_slot(&settings->n_problems)] = word;
}

static void add_variant(bench_settings *settings, const char *word)
{
    settings->variants[next_slot(&settings->n_variants)] =
        bench_parse_choice(word, bench_variants, "--variants");
}

static void add_tolerance(bench_settings *settings, const char *word)
{
    settings->tolerances[next_slot(&settings->n_tolerances)] =
        bench_parse_positive(word, "--scales or --rtols");
}

static void add_batch(bench_settings *settings, const char *word)
{
    settings->batches[next_slot(&settings->n_batches)] =
        (size_t)bench_parse_count(word, "--systems");
}

static void set_device(bench_settings *settings, const char *word)
{
    static const char *const names[] = {"auto", "cpu", "cuda", "cuda-host", NULL};
    const int choice = bench_parse_choice(word, names, "--device");
    settings->device = choice < PSODA_DEVICE_CUDA ? (psoda_device)choice : PSODA_DEVICE_CUDA;
    settings->device_word = word;
    settings->on_gpu = choice == PSODA_DEVICE_CUDA;
}

static void add_each(bench_settings *settings, char *list,
                     void (*add)(bench_settings *, const char *))
{
    while (list)
        add(settings, strsep(&list, ","));
}

static void apply(bench_settings *settings, int option, char *value)
{
    static const char *const storages[] = {"default", "auto", "local", "strided", NULL};
    switch (option) {
    case 'w':
        add_each(settings, value, add_problems);
        break;
    case 'v':
        add_each(settings, value, add_variant);
        break;
    case 's':
    case 'r':
        settings->n_tolerances = 0;
        settings->tolerances_are_rtols = option == 'r';
        add_each(settings, value, add_tolerance);
        break;
    case 'd':
        set_device(settings, value);
        break;
    case 'm':
        settings->storage = (psoda_storage)bench_parse_choice(value, storages, "--storage");
        break;
    case 't':
        settings->threads = bench_parse_count(value, "--threads");
        break;
    case 'n':
        add_each(settings, value, add_batch);
        break;
    case 'o':
        settings->n_times = (size_t)bench_parse_count(value, "--outputs");
        break;
    case 'k':
        settings->repeats = bench_parse_count(value, "--repeats");
        break;
    case 'f':
        settings->full_spans = true;
        break;
    default:
        bench_die("%s", USAGE);
    }
}

bench_settings bench_settings_parse(int argc, char **argv)
{
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
    bench_settings settings = {.device_word = "cpu",
                               .device = PSODA_DEVICE_CPU,
                               .n_times = 1,
                               .cores = cores,
                               .threads = cores,
                               .repeats = DEFAULT_REPEATS};
    for (int option; (option = getopt_long(argc, argv, "", OPTIONS, NULL)) != -1;)
        apply(&settings, option, optarg);
    if (optind < argc)
        bench_die("unexpected '%s'\n%s", argv[optind], USAGE);

    if (settings.n_problems == 0)
        add_problems(&settings, "workloads");
    if (settings.n_batches == 0)
        settings.n_batches = 1;
    if (settings.n_variants == 0)
        for (int i = 0; bench_variants[i]; i++)
            add_variant(&settings, bench_variants[i]);
    return settings;
}
