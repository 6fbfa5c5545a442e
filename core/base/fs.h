/* Files and folders, by UTF-8 paths on every system. */
#ifndef CORE_BASE_FS_H
#define CORE_BASE_FS_H

#include "core/base/buffer.h"
#include "core/base/status.h"

#include <stdio.h>

enum {
    FS_DEPTH_LIMIT = 64
}; /* of folders in a walk */

struct fs_info {
    bool is_folder;
    bool is_link;
    uint64_t size_bytes;
    int64_t modified; /* a timestamp */
};

/* Like their namesakes in the C library: on failure they give NULL or false, and set errno. Open with "b". */
FILE *fs_open(const char *path, const char *mode);
bool fs_stat(const char *path, struct fs_info *info);
bool fs_seek(FILE *file, uint64_t offset);
bool fs_sync(FILE *file);                         /* flushes through to the disk */
bool fs_rename(const char *from, const char *to); /* replaces `to` in one step */
bool fs_remove(const char *path);                 /* a file or an empty folder */
bool fs_make_folder(const char *path);            /* for its owner alone on POSIX; true if it is there already */

/* Opens a new file for writing, or gives EEXIST. Only its owner and the system's administrators can read a private one.
 */
FILE *fs_create(const char *path, bool is_private);

/* Syncs and closes `file`, which is named `from`, and renames it. On failure it is removed, and `to` is unchanged. */
bool fs_close_over(FILE *file, const char *from, const char *to);

/* Whether it is a device, a pipe or the like: something to write into, and never to replace. */
bool fs_is_device(const char *path);

/* Adds the full path with every link followed. The file need not exist. */
bool fs_resolve(const char *path, struct buffer *resolved);
bool fs_paths_equal(struct text resolved, struct text other);

/* A file for reading and writing that vanishes when it is closed. */
FILE *fs_open_temporary(void);

/* Calls `visit` with the name of each entry of one folder, in no set order, until it gives false. */
bool fs_list(const char *folder, bool (*visit)(void *context, const char *name), void *context);

/* Adds the folder that holds configuration, rules and history: %ProgramData%\procwake, or /var/lib/procwake. */
void fs_data_folder(struct buffer *path);

/* Adds a separator, if `path` needs one, and then `name`. */
void fs_join(struct buffer *path, const char *name);

/* Makes the folder and any missing above it. */
MUST_USE enum status fs_make_folders(const char *path, struct diag *diag);

/* Adds the whole file to `contents`; STATUS_LIMIT if it is longer than `limit_bytes`. */
MUST_USE enum status fs_read_file(const char *path, size_t limit_bytes, struct buffer *contents, struct diag *diag);

/* Writes beside `path`, syncs and renames, so that a crash leaves the old contents or the new. It is for the files in
 * procwake's own data folder; one that a user names goes through core/io/output_file.h. */
MUST_USE enum status fs_replace_file(const char *path, struct text contents, struct diag *diag);

/* Calls `visit` for `path` if it is a file, or else for every file below it, sorted by name, leaving out names that
 * start with a dot. Links are followed, and what several lead to is visited once. The first status other than STATUS_OK
 * ends the walk. */
MUST_USE enum status fs_walk(const char *path, enum status (*visit)(void *context, const char *path, struct diag *diag),
                             void *context, struct diag *diag);

/* The same, with the names that start with a dot. A subfolder that may not be listed goes to `visit`, which can report
 * it and go on. */
MUST_USE enum status fs_walk_all(const char *path,
                                 enum status (*visit)(void *context, const char *path, struct diag *diag),
                                 void *context, struct diag *diag);

#endif
