#include "runtime/compile/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/compile/headers.h"

enum { OPEN_FOLDERS = 8 };

const char *psoda_environment(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

bool psoda_join_path(psoda_path *path, const char *folder, const char *name)
{
    path->text[0] = '\0';
    if (snprintf(path->text, sizeof path->text, "%s/%s", folder, name) < (int)sizeof path->text)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static bool read_all(int descriptor, psoda_bytes *bytes)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return false;
    char *data = malloc((size_t)status.st_size + 1);
    if (!data)
        return false;
    size_t size = 0;
    while (size < (size_t)status.st_size) {
        const ssize_t count = read(descriptor, data + size, (size_t)status.st_size - size);
        if (count == 0)
            break;
        if (count > 0) {
            size += (size_t)count;
        } else if (errno != EINTR) {
            free(data);
            return false;
        }
    }
    data[size] = '\0';
    *bytes = (psoda_bytes){data, size};
    return true;
}

bool psoda_read_file(const char *path, psoda_bytes *bytes)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    const bool done = read_all(descriptor, bytes);
    close(descriptor);
    return done;
}

bool psoda_write_all(int descriptor, const void *data, size_t size)
{
    for (size_t written = 0; written < size;) {
        const ssize_t count = write(descriptor, (const char *)data + written, size - written);
        if (count >= 0)
            written += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool psoda_write_file(const char *folder, const char *name, const void *data, size_t size)
{
    psoda_path path;
    if (!psoda_join_path(&path, folder, name) || !psoda_make_parents(path.text))
        return false;
    const int descriptor = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0)
        return false;
    const bool written = psoda_write_all(descriptor, data, size);
    return close(descriptor) == 0 && written;
}

bool psoda_write_headers(const char *folder)
{
    for (const psoda_header *header = psoda_unit_headers; header->name; header++)
        if (!psoda_write_file(folder, header->name, header->text, strlen(header->text)))
            return false;
    return true;
}

bool psoda_make_parents(const char *path)
{
    psoda_path parent;
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        (void)snprintf(parent.text, sizeof parent.text, "%.*s", (int)(slash - path), path);
        if (access(parent.text, F_OK) != 0 && mkdir(parent.text, S_IRWXU) != 0 && errno != EEXIST)
            return false;
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

void psoda_remove_tree(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

bool psoda_hash_file_identity(psoda_hash *hash, const char *path)
{
    psoda_path real;
    struct stat status;
    if (!realpath(path, real.text) || stat(real.text, &status) != 0)
        return false;
    psoda_hash_text(hash, real.text);
    psoda_hash_bytes(hash, &status.st_size, sizeof status.st_size);
    psoda_hash_bytes(hash, &status.st_mtime, sizeof status.st_mtime);
    return true;
}
