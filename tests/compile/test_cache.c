/* The disk cache, directly and through the C compiler. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/compile/cache.h"
#include "tests/compile/fixture.h"

#define DOUBLING SIGNATURE "{ f[0] = 2 * y[0]; }"
#define TRIPLING SIGNATURE "{ f[0] = 3 * y[0]; }"
#define ENTRIES "cache/*/*"

/* Makes the compiler add a byte to the file "runs" each time. */
static void count_compilations(void)
{
    write_text("runs", "");
    write_text("counting-cc", "#!/bin/sh\nprintf x >>runs\nexec cc \"$@\"\n");
    ck_assert_int_eq(chmod("counting-cc", S_IRWXU), 0);
    setenv("POLYSODA_CC", "./counting-cc", 1);
}

static long size_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    return status.st_size;
}

static void set_last_use(const char *path, time_t seconds)
{
    const struct timespec times[] = {{.tv_sec = seconds}, {.tv_sec = seconds}};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, times, 0), 0);
}

static psoda_cache_entry entry_for(const char *name)
{
    psoda_hash key = psoda_hash_start();
    psoda_hash_text(&key, name);
    psoda_cache_entry entry;
    psoda_cache_locate(&entry, &key);
    return entry;
}

static bool store(const char *name, size_t size)
{
    const psoda_cache_entry entry = entry_for(name);
    const psoda_bytes payload = {calloc(size, 1), size};
    const bool stored = psoda_cache_write(&entry, payload);
    free(payload.data);
    return stored;
}

static bool holds(const char *name)
{
    const psoda_cache_entry entry = entry_for(name);
    psoda_bytes payload = {0};
    const bool found = psoda_cache_read(&entry, &payload);
    free(payload.data);
    return found;
}

START_TEST(digests_match_the_published_examples)
{
    static const char *const examples[][2] = {
        {"", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"},
        {"abc", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"},
        {"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq",
         "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1"}};
    psoda_hash hash = psoda_hash_start();
    psoda_hash_bytes(&hash, examples[_i][0], strlen(examples[_i][0]));
    const psoda_digest digest = psoda_hash_finish(&hash);
    ck_assert_str_eq(digest.hex, examples[_i][1]);
}
END_TEST

START_TEST(only_a_change_of_source_flags_or_compiler_compiles_again)
{
    count_compilations();
    for (int pass = 0; pass < 2; pass++) {
        ck_assert_double_eq(evaluate_on_cpu("model.c", DOUBLING), 2);
        ck_assert_double_eq(evaluate_on_cpu("model.c", "#include <math.h>\n" TRIPLING), 3);
        ck_assert_int_eq(size_of("runs"), 2);
    }
    setenv("POLYSODA_CFLAGS", "-O0", 1);
    evaluate_on_cpu("model.c", DOUBLING);
    ck_assert_int_eq(size_of("runs"), 3);
    set_last_use("counting-cc", 1);
    evaluate_on_cpu("model.c", DOUBLING);
    ck_assert_int_eq(size_of("runs"), 4);
}
END_TEST

enum { EMPTIED, TRUNCATED, FLIPPED, SWAPPED, DAMAGE_KINDS };

static void damage(const char *path, int kind)
{
    if (kind == SWAPPED) {
        ck_assert_int_eq(unlink(path), 0);
        evaluate_on_cpu("model.c", TRIPLING);
        ck_assert_int_eq(rename(only_match(ENTRIES).text, path), 0);
        return;
    }
    psoda_bytes file;
    ck_assert(psoda_read_file(path, &file));
    file.data[file.size / 2] ^= 1;
    const size_t sizes[] = {[EMPTIED] = 0, [TRUNCATED] = file.size / 2, [FLIPPED] = file.size};
    ck_assert(psoda_write_file("", path, file.data, sizes[kind]));
    free(file.data);
}

START_TEST(a_damaged_entry_is_a_miss_and_is_replaced)
{
    count_compilations();
    evaluate_on_cpu("model.c", DOUBLING);
    damage(only_match(ENTRIES).text, _i);
    write_text("runs", "");
    for (int pass = 0; pass < 2; pass++)
        ck_assert_double_eq(evaluate_on_cpu("model.c", DOUBLING), 2);
    ck_assert_int_eq(size_of("runs"), 1);
}
END_TEST

START_TEST(the_least_recently_used_entries_go_first)
{
    enum { TWO_FIT = 400000 };
    setenv("POLYSODA_CACHE_MB", "1", 1);
    ck_assert(store("old", TWO_FIT) && store("newer", TWO_FIT));
    set_last_use(entry_for("old").path.text, 1);
    set_last_use(entry_for("newer").path.text, 2);
    ck_assert(holds("old") && store("newest", TWO_FIT));
    ck_assert(!store("too large", (size_t)3 * TWO_FIT));
    ck_assert(holds("old") && !holds("newer") && holds("newest"));
}
END_TEST

START_TEST(abandoned_files_go_and_strangers_stay)
{
    const psoda_cache_entry entry = entry_for("any");
    static const char *const names[] = {"partial-abcdef", "notes.txt"};
    for (int i = 0; i < 2; i++) {
        psoda_path path;
        ck_assert(psoda_write_file(entry.folder.text, names[i], "x", 1));
        ck_assert(psoda_join_path(&path, entry.folder.text, names[i]));
        set_last_use(path.text, 1);
    }
    ck_assert(store("any", 1));
    ck_assert_uint_eq(count_matches("cache/*/partial-*"), 0);
    ck_assert_uint_eq(count_matches("cache/*/notes.txt"), 1);
}
END_TEST

START_TEST(a_folder_that_others_control_is_not_trusted)
{
    ck_assert(store("any", 1) && holds("any"));
    const psoda_path folder = only_match("cache/*");
    if (_i == 0)
        ck_assert_int_eq(chmod(folder.text, ACCESSPERMS), 0);
    else if (_i == 1)
        ck_assert_int_eq(chmod("cache", ACCESSPERMS), 0);
    else
        ck_assert(rename(folder.text, "cache/moved") == 0 && symlink("moved", folder.text) == 0);
    ck_assert(!holds("any") && !store("other", 1));
}
END_TEST

START_TEST(without_a_cache_kernels_are_still_built)
{
    if (_i == 0)
        setenv("POLYSODA_CACHE_MB", "0", 1);
    else
        write_text("cache", "a file where the folder should be");
    ck_assert_double_eq(evaluate_on_cpu("model.c", DOUBLING), 2);
    ck_assert_uint_eq(count_matches(ENTRIES), 0);
}
END_TEST

START_TEST(the_default_folder_follows_xdg)
{
    const psoda_path here = only_match(".");
    unsetenv("POLYSODA_CACHE_DIR");
    setenv("HOME", here.text, 1);
    setenv("XDG_CACHE_HOME", "relative paths are ignored", 1);
    ck_assert(store("any", 1));
    ck_assert_uint_eq(count_matches(".cache/polysoda/*/*"), 1);
    setenv("XDG_CACHE_HOME", here.text, 1);
    ck_assert(store("any", 1));
    ck_assert_uint_eq(count_matches("polysoda/*/*"), 1);
}
END_TEST

static void *build_both(void *right)
{
    *(bool *)right =
        evaluate_on_cpu("model.c", DOUBLING) == 2 && evaluate_on_cpu("model.c", TRIPLING) == 3;
    return NULL;
}

START_TEST(threads_and_processes_share_one_cache)
{
    enum { THREADS = 3 };
    evaluate_on_cpu("model.c", SIGNATURE "{ f[0] = 1; }");
    const pid_t child = fork();
    ck_assert_int_ge(child, 0);
    pthread_t threads[THREADS];
    bool right[THREADS] = {false};
    bool all_right = true;
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, build_both, &right[i]), 0);
    for (int i = 0; i < THREADS; i++)
        all_right &= pthread_join(threads[i], NULL) == 0 && right[i];
    if (child == 0)
        _exit(all_right ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    ck_assert(waitpid(child, &status, 0) == child && status == 0 && all_right);
    ck_assert_uint_eq(count_matches(ENTRIES), 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernel cache");
    TCase *tests = sandboxed_case("cache");
    tcase_add_loop_test(tests, digests_match_the_published_examples, 0, 3);
    tcase_add_test(tests, only_a_change_of_source_flags_or_compiler_compiles_again);
    tcase_add_loop_test(tests, a_damaged_entry_is_a_miss_and_is_replaced, 0, DAMAGE_KINDS);
    tcase_add_test(tests, the_least_recently_used_entries_go_first);
    tcase_add_test(tests, abandoned_files_go_and_strangers_stay);
    tcase_add_loop_test(tests, a_folder_that_others_control_is_not_trusted, 0, 3);
    tcase_add_loop_test(tests, without_a_cache_kernels_are_still_built, 0, 2);
    tcase_add_test(tests, the_default_folder_follows_xdg);
    tcase_add_test(tests, threads_and_processes_share_one_cache);
    suite_add_tcase(suite, tests);
    return suite;
}
