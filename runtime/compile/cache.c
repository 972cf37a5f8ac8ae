#include "runtime/compile/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TEMPORARY_PREFIX "partial-"

enum { DEFAULT_MEGABYTES = 512, MEGABYTE = 1 << 20, ABANDONED_SECONDS = 3600 };

static long long size_limit(void)
{
    const char *text = psoda_environment("POLYSODA_CACHE_MB");
    char *end = NULL;
    const long long megabytes = text ? strtoll(text, &end, 10) : -1;
    const bool valid = megabytes >= 0 && megabytes <= LLONG_MAX / MEGABYTE && *end == '\0';
    return (valid ? megabytes : DEFAULT_MEGABYTES) * MEGABYTE;
}

static bool find_root(psoda_path *root)
{
    const char *chosen = psoda_environment("POLYSODA_CACHE_DIR");
    const char *caches = psoda_environment("XDG_CACHE_HOME");
    const char *home = psoda_environment("HOME");
    if (chosen)
        return psoda_join_path(root, chosen, "");
    if (caches && caches[0] == '/')
        return psoda_join_path(root, caches, "polysoda/");
    return home && psoda_join_path(root, home, ".cache/polysoda/");
}

/* Entries are code that this process will run, so nobody else may be able to supply them. */
static bool is_private(const char *root, const char *folder)
{
    struct stat outer;
    struct stat inner;
    if (stat(root, &outer) != 0 || lstat(folder, &inner) != 0)
        return false;
    const bool replaceable = (outer.st_mode & S_IWOTH) && !(outer.st_mode & S_ISVTX);
    return !replaceable && S_ISDIR(inner.st_mode) && inner.st_uid == geteuid() &&
           !(inner.st_mode & (S_IWGRP | S_IWOTH));
}

void psoda_cache_locate(psoda_cache_entry *entry, psoda_hash *key)
{
    psoda_path root;
    psoda_path real_root;
    char name[sizeof "kernels-4294967295"];
    (void)snprintf(name, sizeof name, "kernels-%u", (unsigned)geteuid());
    entry->key = psoda_hash_finish(key);
    entry->usable = size_limit() > 0 && find_root(&root) && psoda_make_parents(root.text) &&
                    realpath(root.text, real_root.text) &&
                    psoda_join_path(&entry->folder, real_root.text, name) &&
                    psoda_join_path(&entry->path, entry->folder.text, entry->key.hex) &&
                    psoda_make_parents(entry->path.text) &&
                    is_private(real_root.text, entry->folder.text);
}

/* Covers the key too, so that a sound entry under the wrong name is a miss. */
static psoda_digest checksum(const psoda_cache_entry *entry, const char *data, size_t size)
{
    psoda_hash hash = psoda_hash_start();
    psoda_hash_text(&hash, entry->key.hex);
    psoda_hash_bytes(&hash, data, size);
    return psoda_hash_finish(&hash);
}

bool psoda_cache_read(const psoda_cache_entry *entry, psoda_bytes *payload)
{
    struct stat status;
    psoda_bytes file;
    if (!entry->usable || lstat(entry->path.text, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > size_limit() || !psoda_read_file(entry->path.text, &file))
        return false;
    const size_t size = file.size > PSODA_DIGEST_LENGTH ? file.size - PSODA_DIGEST_LENGTH : 0;
    if (strcmp(checksum(entry, file.data, size).hex, file.data + size) != 0) {
        free(file.data);
        return false;
    }
    utimensat(AT_FDCWD, entry->path.text, NULL, 0);
    *payload = (psoda_bytes){file.data, size};
    return true;
}

/* ---- Keeping to the limit. ---- */

typedef struct {
    char name[PSODA_DIGEST_LENGTH + 1];
    struct timespec used;
    long long size;
} stored_file;

typedef struct {
    stored_file *files;
    size_t count, capacity;
} listing;

static int newest_first(const void *left, const void *right)
{
    const struct timespec a = ((const stored_file *)left)->used;
    const struct timespec b = ((const stored_file *)right)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec > b.tv_sec ? -1 : 1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

static void add_file(listing *list, const char *name, const struct stat *status)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 1;
        stored_file *files = reallocarray(list->files, capacity, sizeof *files);
        if (!files)
            return;
        list->files = files;
        list->capacity = capacity;
    }
    stored_file *file = &list->files[list->count++];
    *file = (stored_file){.used = status->st_mtim, .size = status->st_size};
    memcpy(file->name, name, PSODA_DIGEST_LENGTH);
}

/* Also removes what a killed process left half written. Files of other names are left alone. */
static listing list_entries(DIR *folder)
{
    listing list = {0};
    /* cppcheck-suppress readdirCalled ; safe on a stream that no other thread has */
    for (const struct dirent *item = readdir(folder); item; item = readdir(folder)) {
        const char *name = item->d_name;
        struct stat status;
        if (fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (strspn(name, "0123456789abcdef") == PSODA_DIGEST_LENGTH && !name[PSODA_DIGEST_LENGTH])
            add_file(&list, name, &status);
        else if (strncmp(name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0 &&
                 time(NULL) - status.st_mtime > ABANDONED_SECONDS)
            unlinkat(dirfd(folder), name, 0);
    }
    return list;
}

static void trim(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return;
    const listing list = list_entries(folder);
    if (list.count > 0)
        qsort(list.files, list.count, sizeof *list.files, newest_first);
    long long room = size_limit();
    for (size_t i = 0; i < list.count; i++) {
        room -= list.files[i].size;
        if (room < 0)
            unlinkat(dirfd(folder), list.files[i].name, 0);
    }
    free(list.files);
    closedir(folder);
}

bool psoda_cache_write(const psoda_cache_entry *entry, psoda_bytes payload)
{
    psoda_path temporary;
    if (!entry->usable || (long long)payload.size + PSODA_DIGEST_LENGTH > size_limit() ||
        !psoda_join_path(&temporary, entry->folder.text, TEMPORARY_PREFIX "XXXXXX"))
        return false;
    const int descriptor = mkostemp(temporary.text, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const psoda_digest sum = checksum(entry, payload.data, payload.size);
    const bool written = psoda_write_all(descriptor, payload.data, payload.size) &&
                         psoda_write_all(descriptor, sum.hex, PSODA_DIGEST_LENGTH);
    const bool stored =
        close(descriptor) == 0 && written && rename(temporary.text, entry->path.text) == 0;
    if (!stored)
        unlink(temporary.text);
    trim(entry->folder.text);
    return stored;
}
