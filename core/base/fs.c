/* The file operations that are the same on every system. */
#include "core/base/fs.h"

#include "core/base/table.h"

#include <errno.h>
#include <stdlib.h>

#ifdef _WIN32
#define SEPARATOR '\\'
#else
#define SEPARATOR '/'
#endif

static bool is_separator(char c)
{
    return c == '/' || c == SEPARATOR;
}

void fs_join(struct buffer *path, const char *name)
{
    if (path->size && !is_separator(path->data[path->size - 1]))
        buffer_add_char(path, SEPARATOR);
    buffer_add_string(path, name);
}

enum status fs_make_folders(const char *path, struct diag *diag)
{
    char *prefix = text_duplicate(text_from(path));
    if (!prefix)
        return diag_no_memory(diag);
    for (size_t i = 0; path[i]; i++) {
        if (i > 0 && is_separator(path[i])) {
            prefix[i] = '\0';
            fs_make_folder(prefix); /* a drive or a share refuses; only the last step decides */
            prefix[i] = path[i];
        }
    }
    free(prefix);
    return fs_make_folder(path) ? STATUS_OK : diag_errno(diag, path, "create the folder", errno);
}

enum status fs_read_file(const char *path, size_t limit_bytes, struct buffer *contents, struct diag *diag)
{
    enum {
        STEP_BYTES = 16384
    };
    FILE *file = fs_open(path, "rb");
    if (!file)
        return diag_errno(diag, path, "open", errno);
    enum status status = STATUS_OK;
    for (size_t total = 0; status == STATUS_OK && !feof(file);) {
        char *room = buffer_reserve(contents, STEP_BYTES);
        size_t size = room ? fread(room, 1, STEP_BYTES, file) : 0;
        contents->size += size;
        total += size;
        if (!room)
            status = diag_no_memory(diag);
        else if (ferror(file))
            status = diag_errno(diag, path, "read", errno);
        else if (total > limit_bytes)
            status = diag_fail(diag, STATUS_LIMIT, "%s: larger than the limit of %zu bytes", path, limit_bytes);
    }
    (void)fclose(file);
    return status;
}

bool fs_close_over(FILE *file, const char *from, const char *to)
{
    bool written = !ferror(file) && fs_sync(file);
    if (fclose(file) == 0 && written && fs_rename(from, to))
        return true;
    int cause = errno;
    fs_remove(from);
    errno = cause;
    return false;
}

enum status fs_replace_file(const char *path, struct text contents, struct diag *diag)
{
    struct buffer beside = {0};
    enum status status = STATUS_OK;
    buffer_printf(&beside, "%s.new", path);
    FILE *file = beside.failed ? NULL : fs_open(buffer_string(&beside), "wb");
    if (file && contents.size)
        (void)fwrite(contents.data, contents.size, 1, file);
    if (!file || !fs_close_over(file, buffer_string(&beside), path))
        status = beside.failed ? diag_no_memory(diag) : diag_errno(diag, path, "write", errno);
    buffer_release(&beside);
    return status;
}

struct names {
    char **items;
    size_t count, capacity;
    bool failed;
};

struct walk {
    struct buffer path;
    enum status (*visit)(void *context, const char *path, struct diag *diag);
    void *context;
    bool sees_all;
    struct table visited; /* by resolved path */
};

static bool collect_name(void *context, const char *name)
{
    struct names *names = context;
    names->failed = !ARRAY_RESERVE(names->items, names->capacity, names->count + 1) ||
                    !(names->items[names->count] = text_duplicate(text_from(name)));
    names->count += !names->failed;
    return !names->failed;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Sets `resolved`, and gives STATUS_END if a link has led here before. To resolve a path costs as much as to read a
 * small file, so where the folder's is given, the name is just joined to that. A path that cannot be resolved is left
 * for its visitor to report. */
static enum status note_visit(struct walk *walk, struct text resolved_folder, const char *name, struct buffer *resolved,
                              struct diag *diag)
{
    if (resolved_folder.size) {
        buffer_add(resolved, resolved_folder);
        fs_join(resolved, name);
    } else if (!fs_resolve(buffer_string(&walk->path), resolved)) {
        return errno == ENOMEM ? diag_no_memory(diag) : STATUS_OK;
    }
    if (!resolved->failed && table_find(&walk->visited, buffer_text(resolved)))
        return STATUS_END;
    return !resolved->failed && table_add(&walk->visited, buffer_text(resolved)) ? STATUS_OK : diag_no_memory(diag);
}

static enum status walk_path(struct walk *walk, struct text resolved_folder, const char *name, int depth,
                             struct diag *diag);

static enum status walk_folder(struct walk *walk, struct text resolved, int depth, struct diag *diag)
{
    const char *path = buffer_string(&walk->path);
    if (depth == FS_DEPTH_LIMIT)
        return diag_fail(diag, STATUS_LIMIT, "folders nest more than %d deep: %s", FS_DEPTH_LIMIT, path);
    enum status status = STATUS_OK;
    struct names names = {0};
    if (!fs_list(path, collect_name, &names))
        status = walk->sees_all && depth > 0 && errno == EACCES ? walk->visit(walk->context, path, diag)
                                                                : diag_errno(diag, path, "list the folder", errno);
    else if (names.failed)
        status = diag_no_memory(diag);
    else if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    size_t folder_size = walk->path.size;
    for (size_t i = 0; i < names.count; i++) {
        walk->path.size = folder_size;
        fs_join(&walk->path, names.items[i]);
        if (status == STATUS_OK && (walk->sees_all || names.items[i][0] != '.'))
            status = walk_path(walk, resolved, names.items[i], depth + 1, diag);
        free(names.items[i]);
    }
    free(names.items);
    return status;
}

/* The visitor reports a broken link, and may go on. */
static enum status walk_path(struct walk *walk, struct text resolved_folder, const char *name, int depth,
                             struct diag *diag)
{
    if (walk->path.failed)
        return diag_no_memory(diag);
    const char *path = buffer_string(&walk->path);
    struct fs_info info;
    bool found = fs_stat(path, &info);
    if (!found && (depth == 0 || errno == ENOMEM))
        return diag_errno(diag, path, "open", errno);
    struct buffer resolved = {0};
    enum status status =
        note_visit(walk, found && !info.is_link ? resolved_folder : TEXT_ABSENT, name, &resolved, diag);
    if (status == STATUS_END)
        status = STATUS_OK;
    else if (status == STATUS_OK)
        status = found && info.is_folder ? walk_folder(walk, buffer_text(&resolved), depth, diag)
                                         : walk->visit(walk->context, path, diag);
    buffer_release(&resolved);
    return status;
}

static enum status walk_from(const char *path, struct walk walk, struct diag *diag)
{
    walk.visited = (struct table){.item_size = sizeof(struct table_item), .limit_bytes = SIZE_MAX};
    buffer_add_string(&walk.path, path);
    enum status status = walk_path(&walk, TEXT_ABSENT, NULL, 0, diag);
    buffer_release(&walk.path);
    table_release(&walk.visited);
    return status;
}

enum status fs_walk(const char *path, enum status (*visit)(void *context, const char *path, struct diag *diag),
                    void *context, struct diag *diag)
{
    return walk_from(path, (struct walk){.visit = visit, .context = context}, diag);
}

enum status fs_walk_all(const char *path, enum status (*visit)(void *context, const char *path, struct diag *diag),
                        void *context, struct diag *diag)
{
    return walk_from(path, (struct walk){.visit = visit, .context = context, .sees_all = true}, diag);
}
