/* The one way to write a file that a user names.
 *
 * A plain file is replaced in one step, so a failure or a kill leaves the old one whole, and only by a file of its own
 * type. A device or a pipe is written into. "-" is standard output. A file that holds events is for its owner alone. */
#ifndef CORE_IO_OUTPUT_FILE_H
#define CORE_IO_OUTPUT_FILE_H

#include "core/base/buffer.h"
#include "core/base/status.h"

#include <stdio.h>

enum output_type {
    OUTPUT_NONE,
    OUTPUT_REPORT,
    OUTPUT_STATS,
    OUTPUT_METRICS,
    OUTPUT_JUNIT,
    OUTPUT_PACK,
    OUTPUT_RECORDING, /* grows in place, so that a kill keeps what was captured */
    OUTPUT_EXPORT,
    OUTPUT_SECRET_KEY,
    OUTPUT_PUBLIC_KEY,
    OUTPUT_DATABASE, /* only for the checks: SQLite writes it, and judges what is there */
};

/* A zeroed one is closed. Write to `stream`; output_file_commit notices any failure. */
struct output_file {
    FILE *stream;
    enum output_type type;
    const char *path;     /* as given; borrowed */
    struct buffer target; /* the plain file that `path` leads to */
    struct buffer beside; /* where its replacement is being written */
};

/* Whether the file could be written, for asking before long work. It changes nothing. */
MUST_USE enum status output_file_check(const char *path, enum output_type type, struct diag *diag);

/* `path` may be NULL. */
bool output_file_is_standard_output(const char *path);

/* Whether both lead to one plain file, or to the place of one that is yet to be made. */
bool output_file_is_same(const char *path, const char *other_path);

MUST_USE enum status output_file_open(struct output_file *file, const char *path, enum output_type type,
                                      struct diag *diag);

/* Each closes the file. The first puts it in place. The second leaves what was there before, but keeps a recording
 * that has something in it. */
MUST_USE enum status output_file_commit(struct output_file *file, struct diag *diag);
void output_file_abandon(struct output_file *file);

/* Opens, writes and commits. */
MUST_USE enum status output_file_save(const char *path, enum output_type type, struct text contents, struct diag *diag);

#endif
