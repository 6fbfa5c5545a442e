/* Files and folders on POSIX systems. */
#include "core/base/fs.h"

#include "core/base/timestamp.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

FILE *fs_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

bool fs_stat(const char *path, struct fs_info *info)
{
    struct stat found;
    if (lstat(path, &found) != 0)
        return false;
    bool is_link = S_ISLNK(found.st_mode);
    if (is_link && stat(path, &found) != 0)
        return false;
    *info = (struct fs_info){
        .is_folder = S_ISDIR(found.st_mode),
        .is_link = is_link,
        .size_bytes = (uint64_t)found.st_size,
        .modified = TIME_UNIX_EPOCH + found.st_mtim.tv_sec * TICKS_PER_SECOND + found.st_mtim.tv_nsec / 100,
    };
    return true;
}

bool fs_seek(FILE *file, uint64_t offset)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0;
}

bool fs_sync(FILE *file)
{
    return fflush(file) == 0 && fsync(fileno(file)) == 0;
}

bool fs_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

bool fs_remove(const char *path)
{
    return remove(path) == 0;
}

bool fs_make_folder(const char *path)
{
    struct fs_info info;
    return mkdir(path, 0700) == 0 || (errno == EEXIST && fs_stat(path, &info) && info.is_folder);
}

FILE *fs_create(const char *path, bool is_private)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (descriptor >= 0 && !file)
        close(descriptor);
    return file;
}

bool fs_is_device(const char *path)
{
    struct stat found;
    return stat(path, &found) == 0 && !S_ISREG(found.st_mode) && !S_ISDIR(found.st_mode);
}

bool fs_resolve(const char *path, struct buffer *resolved)
{
    char folder[PATH_MAX], real[PATH_MAX];
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    bool exists = realpath(path, real) != NULL;
    if (!exists && (errno != ENOENT || !*name))
        return false;
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (!exists && !realpath(folder, real))
        return false;
    buffer_add_string(resolved, real);
    if (!exists)
        fs_join(resolved, name);
    errno = ENOMEM;
    return !resolved->failed;
}

bool fs_paths_equal(struct text resolved, struct text other)
{
    return text_equals(resolved, other);
}

FILE *fs_open_temporary(void)
{
    const char *folder = getenv("TMPDIR");
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/procwake-XXXXXX", folder && folder[0] ? folder : "/tmp");
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return NULL;
    unlink(path);
    FILE *file = fdopen(descriptor, "w+b");
    if (!file)
        close(descriptor);
    return file;
}

bool fs_list(const char *folder, bool (*visit)(void *context, const char *name), void *context)
{
    DIR *directory = opendir(folder);
    if (!directory)
        return false;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 && !visit(context, entry->d_name))
            break;
    closedir(directory);
    return true;
}

void fs_data_folder(struct buffer *path)
{
    buffer_add_string(path, "/var/lib/procwake");
}
