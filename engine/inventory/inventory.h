/* What is set to start on one machine or several, as found in place. It is filled from a collected copy (collection.h)
 * or from the running Windows (running.h), and reaches the engine as events (source.h). */
#ifndef ENGINE_INVENTORY_INVENTORY_H
#define ENGINE_INVENTORY_INVENTORY_H

#include "core/base/arena.h"
#include "core/base/counters.h"
#include "core/base/status.h"
#include "core/base/table.h"
#include "engine/autostart/locations.h"

enum {
    INVENTORY_LIMIT_BYTES = 512 << 20,     /* a Windows machine has about 1 MB of entries */
    INVENTORY_TEXT_LIMIT_BYTES = 32 << 10, /* of a name, a path or a command */
    INVENTORY_FILE_LIMIT_BYTES = 16 << 20, /* of a shortcut or a task file */
    INVENTORY_DEPTH_LIMIT = 32,            /* of keys or folders below a location */
    INVENTORY_MESSAGE_LIMIT = 100,
};

struct found_entry {
    enum autostart_kind kind;
    struct text host;
    struct text name;       /* what identifies it, as AutostartLocation gives it */
    struct text command;    /* absent if it has none */
    struct text place;      /* the registry value or the file that holds it, as Windows spells it */
    struct text user;       /* whose it is; absent if it is the machine's */
    struct text file;       /* that it was read from, terminated; absent for the running registry and WMI */
    int64_t changed;        /* when its key or file was last written, which may have been for another value */
    const char *start_type; /* of a service; may be NULL */
    bool is_in_registry;
    bool is_hidden; /* Windows' own tools do not show it */

    enum {
        ENTRY_FOUND,
        ENTRY_APPEARED, /* an earlier inventory of the same place lacked it */
        ENTRY_REPEATED, /* an earlier inventory had it, so the rules have seen it */
    } news;
};

/* Make it with inventory_new. */
struct inventory {
    struct found_entry *entries;
    size_t count, capacity;

    struct text *messages; /* about what could not be read, each terminated */
    size_t message_count, message_capacity;
    uint64_t fault_count;

    struct table by_place, files_read;
    struct table logs_found, folders_listed; /* the paths of hives' logs, and the folders that were searched for them */
    struct arena texts;
    size_t size_bytes;
    bool failed; /* memory ran short */
};

struct inventory *inventory_new(void);
void inventory_free(struct inventory *inventory);

/* Copies the entry. One that is there already only gains what it lacked. */
void inventory_add(struct inventory *inventory, const struct found_entry *entry);

/* Whether an entry of this host, place, command and time is there. */
bool inventory_has(const struct inventory *inventory, const struct found_entry *entry);

/* Takes what could not be read. Each report makes the inventory incomplete. */
struct reporter inventory_reporter(struct inventory *inventory);

/* Reports `diag` unless the status is STATUS_OK, and gives whether it is. */
bool inventory_check(struct inventory *inventory, enum status status, const struct diag *diag);

/* The files that the inventory has dealt with, which need not be tried as traces. */
void inventory_note_file(struct inventory *inventory, const char *path);
bool inventory_has_read(const struct inventory *inventory, const char *path);

#endif
