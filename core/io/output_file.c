/* Decides what a path may become, and writes it. */
#include "core/io/output_file.h"

#include "core/base/fs.h"
#include "core/base/thread.h"

#include <errno.h>
#include <inttypes.h>

enum {
    SAMPLE_BYTES = 1024 /* read from each end of an existing file to tell its type */
};

/* An existing file is of a type if it has the `ending`, or if it begins with `start` and has `mark` near either end.
 * A type with neither replaces nothing, though a recording may take the place of an empty file. */
static const struct type {
    const char *noun;
    const char *ending, *start, *mark;
    bool is_private;
} types[] = {
    [OUTPUT_REPORT] = {"report", .ending = ".html", .start = "<!doctype html>", .mark = "procwake", .is_private = true},
    [OUTPUT_STATS] = {"file of counters", .start = "{", .mark = "\"rules_refused\":"},
    [OUTPUT_METRICS] = {"file of metrics", .start = "# HELP", .mark = "procwake_"},
    [OUTPUT_JUNIT] = {"JUnit file", .start = "<", .mark = "<testsuite"},
    [OUTPUT_PACK] = {"pack", .start = "PK", .mark = "manifest.json.minisig"},
    [OUTPUT_RECORDING] = {"recording", .is_private = true},
    [OUTPUT_EXPORT] = {"export", .is_private = true},
    [OUTPUT_SECRET_KEY] = {"key", .is_private = true},
    [OUTPUT_PUBLIC_KEY] = {"key"},
    [OUTPUT_DATABASE] = {"database", .is_private = true},
};

/* Opening these by name would start at the beginning of a file that the shell has already opened. */
static FILE *standard_stream(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return stdout;
    return strcmp(path, "/dev/stderr") == 0 ? stderr : NULL;
}

static enum status cannot_write(const struct output_file *file, int error_number, struct diag *diag)
{
    char action[40];
    (void)snprintf(action, sizeof action, "write the %s", types[file->type].noun);
    return diag_errno(diag, file->path, action, error_number);
}

static bool holds_type(FILE *stream, uint64_t size_bytes, const struct type *type)
{
    char sample[2 * SAMPLE_BYTES];
    struct text ends = {sample, fread(sample, 1, SAMPLE_BYTES, stream)};
    if (size_bytes > SAMPLE_BYTES && fs_seek(stream, size_bytes - SAMPLE_BYTES))
        ends.size += fread(sample + ends.size, 1, SAMPLE_BYTES, stream);
    return text_starts_with(ends, text_from(type->start)) && text_find(ends, text_from(type->mark)) != TEXT_NOT_FOUND;
}

static enum status check_replaceable(struct output_file *file, uint64_t size_bytes, struct diag *diag)
{
    const struct type *type = &types[file->type];
    if (!type->start && (size_bytes || file->type != OUTPUT_RECORDING))
        return diag_fail(diag, STATUS_INVALID, "%s: exists already, and a %s never replaces a file", file->path,
                         type->noun);
    FILE *stream = fs_open(file->path, "r+b"); /* a rename would replace even a file that is marked read-only */
    if (!stream)
        return cannot_write(file, errno, diag);
    bool is_of_type = !size_bytes || holds_type(stream, size_bytes, type) ||
                      (type->ending && text_ends_with_nocase(buffer_text(&file->target), text_from(type->ending)));
    (void)fclose(stream);
    if (is_of_type)
        return STATUS_OK;
    return diag_fail(diag, STATUS_INVALID, "%s: exists and is not a %s, so it is left alone; give another name",
                     file->path, type->noun);
}

static bool is_stream(const char *path)
{
    return standard_stream(path) || fs_is_device(path);
}

static enum status open_beside(struct output_file *file, struct diag *diag)
{
    struct fs_info info;
    if (!fs_resolve(file->path, &file->target))
        return cannot_write(file, errno, diag);
    if (fs_stat(file->path, &info)) {
        enum status status =
            info.is_folder ? cannot_write(file, EISDIR, diag) : check_replaceable(file, info.size_bytes, diag);
        if (status != STATUS_OK)
            return status;
    }
    /* The name is short whatever the target's is, and its dot hides it from a scan of the folder. */
    struct text target = buffer_text(&file->target);
    buffer_printf(&file->beside, "%.*s.procwake-%" PRIx64 ".new", (int)(target.size - text_file_name(target).size),
                  target.data, (uint64_t)(clock_now() ^ clock_steady()) ^ (uint64_t)(uintptr_t)file);
    if (file->beside.failed)
        return diag_no_memory(diag);
    file->stream = fs_create(buffer_string(&file->beside), types[file->type].is_private);
    return file->stream ? STATUS_OK : cannot_write(file, errno, diag);
}

enum status output_file_check(const char *path, enum output_type type, struct diag *diag)
{
    if (type == OUTPUT_DATABASE && is_stream(path))
        return diag_fail(diag, STATUS_INVALID, "%s: a database must be a plain file", path);
    struct output_file file = {.type = type, .path = path};
    enum status status = type == OUTPUT_DATABASE || is_stream(path) ? STATUS_OK : open_beside(&file, diag);
    output_file_abandon(&file);
    return status;
}

bool output_file_is_standard_output(const char *path)
{
    return path && standard_stream(path) == stdout;
}

bool output_file_is_same(const char *path, const char *other_path)
{
    struct buffer one = {0}, other = {0};
    bool is_same = !is_stream(path) && fs_resolve(path, &one) && fs_resolve(other_path, &other) &&
                   fs_paths_equal(buffer_text(&one), buffer_text(&other));
    buffer_release(&one);
    buffer_release(&other);
    return is_same;
}

/* Only an empty file can be in the way by now. It gives way so that the new one gets its own permissions. */
static enum status reopen_in_place(struct output_file *file, struct diag *diag)
{
    (void)fclose(file->stream);
    fs_remove(buffer_string(&file->beside));
    buffer_clear(&file->beside);
    fs_remove(buffer_string(&file->target));
    file->stream = fs_create(buffer_string(&file->target), types[file->type].is_private);
    return file->stream ? STATUS_OK : cannot_write(file, errno, diag);
}

enum status output_file_open(struct output_file *file, const char *path, enum output_type type, struct diag *diag)
{
    *file = (struct output_file){.stream = standard_stream(path), .type = type, .path = path};
    if (file->stream)
        return STATUS_OK;
    if (fs_is_device(path))
        return (file->stream = fs_open(path, "wb")) ? STATUS_OK : cannot_write(file, errno, diag);
    enum status status = open_beside(file, diag);
    if (status == STATUS_OK && type == OUTPUT_RECORDING)
        status = reopen_in_place(file, diag);
    if (status != STATUS_OK)
        output_file_abandon(file);
    return status;
}

static void release(struct output_file *file)
{
    buffer_release(&file->target);
    buffer_release(&file->beside);
    *file = (struct output_file){0};
}

enum status output_file_commit(struct output_file *file, struct diag *diag)
{
    bool written;
    if (file->beside.size) {
        written = fs_close_over(file->stream, buffer_string(&file->beside), buffer_string(&file->target));
    } else {
        written = fflush(file->stream) == 0 && !ferror(file->stream);
        written &= standard_stream(file->path) || fclose(file->stream) == 0;
    }
    enum status status = written ? STATUS_OK : cannot_write(file, errno, diag);
    release(file);
    return status;
}

void output_file_abandon(struct output_file *file)
{
    struct fs_info info;
    if (file->stream && !standard_stream(file->path)) {
        (void)fclose(file->stream);
        if (file->beside.size)
            fs_remove(buffer_string(&file->beside));
        else if (file->target.size && fs_stat(buffer_string(&file->target), &info) && !info.size_bytes)
            fs_remove(buffer_string(&file->target));
    }
    release(file);
}

enum status output_file_save(const char *path, enum output_type type, struct text contents, struct diag *diag)
{
    struct output_file file;
    enum status status = output_file_open(&file, path, type, diag);
    if (status != STATUS_OK)
        return status;
    if (contents.size)
        (void)fwrite(contents.data, contents.size, 1, file.stream);
    return output_file_commit(&file, diag);
}
