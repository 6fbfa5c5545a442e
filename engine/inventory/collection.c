/* Files belong to one machine if they share what comes before Windows' own folders:
 *
 *     case/pc1/C/Windows/System32/config/SYSTEM     drive case/pc1/C/, which names its host
 *     case/pc1/C/Users/ann/NTUSER.DAT               the same drive
 *     case/pc1/extra/old-ntuser.dat                 a loose hive, whose folder stands for a drive
 *
 * A drive without a SYSTEM hive takes the host of the nearest that has one, since collectors can split a machine over
 * two folders. If two are equally near, its host is unknown. */
#include "engine/inventory/collection.h"

#include "core/base/fs.h"
#include "engine/inventory/hive_file.h"

#include <errno.h>
#include <stdlib.h>

struct item {
    struct hive_scope scope; /* its file is set for any item */
    bool is_hive, is_loose;
    struct text drive;
    struct text host; /* that a SYSTEM hive names */
};

struct collection {
    struct inventory *inventory;
    struct item *items;
    size_t count, capacity;
    struct arena arena;
};

static void note_damage(void *is_damaged, const struct diag *diag UNUSED)
{
    *(bool *)is_damaged = true;
}

/* Damage is reported later, when the hive is searched. One that is never searched needs no logs, but its damage could
 * be why it was not recognised. */
static void look_inside(struct collection *collection, struct item *item)
{
    struct hive_file file;
    struct diag diag;
    bool is_damaged = false;
    const char *path = item->scope.file;
    if (hive_file_open(&file, path, collection->inventory, (struct reporter){note_damage, &is_damaged})) {
        if (item->is_loose)
            item->scope = hive_file_identify(&file, path, &collection->arena);
        if (item->scope.role == HIVE_SYSTEM)
            item->host = keys_host_name(&file.root, &collection->arena);
    }
    if (item->scope.role == HIVE_OTHER && is_damaged && !(file.hive && hive_has_root(file.hive)))
        inventory_check(collection->inventory,
                        diag_at_offset(&diag, STATUS_DAMAGED, path, 0, "the hive is too damaged to tell what it holds"),
                        &diag);
    hive_file_close(&file);
}

static void add_file(void *context, const char *path)
{
    struct collection *collection = context;
    struct item item = {.scope.role = HIVE_OTHER};
    size_t drive_size = 0;
    bool is_log = false;
    if (inventory_has_read(collection->inventory, path))
        return;
    item.is_hive = hive_file_locate(path, &item.scope, &drive_size);
    if (!item.is_hive && !files_locate(path, &drive_size)) {
        if (!hive_file_recognise(path, &is_log))
            return;
        item.is_hive = item.is_loose = true;
        drive_size = (size_t)(text_file_name(text_from(path)).data - path);
    }
    inventory_note_file(collection->inventory, path);
    if (is_log)
        return;
    item.scope.file = arena_copy(&collection->arena, text_from(path)).data;
    item.scope.user = arena_copy(&collection->arena, item.scope.user);
    item.drive = arena_copy(&collection->arena, (struct text){path, drive_size});
    if (!collection->arena.failed && ARRAY_RESERVE(collection->items, collection->capacity, collection->count + 1))
        collection->items[collection->count++] = item;
    else
        collection->inventory->failed = true;
}

/* Only the folders above the drive count, since a user can give any name to a folder of tasks or to a profile. */
static bool is_old_copy(const struct item *item)
{
    size_t size;
    return files_fit(item->drive.data, TEXT_OF("RegBack|Windows.old|WinSxS"), TEXT_OF("**"), &size);
}

static bool lies_on_one_of(const struct table *drives, struct text path)
{
    for (size_t size = 0; size <= path.size; size++)
        if (table_find(drives, text_head(path, size)))
            return true;
    return false;
}

/* Old copies would show entries that have long gone, so they count only on a drive that has nothing else. */
static void drop_old_copies(struct collection *collection)
{
    struct table current_drives = {.item_size = sizeof(struct table_item)};
    struct item *items = collection->items;
    size_t kept = 0;
    for (size_t i = 0; i < collection->count; i++)
        collection->inventory->failed |= !is_old_copy(&items[i]) && !table_use(&current_drives, items[i].drive);
    for (size_t i = 0; i < collection->count; i++)
        if (!is_old_copy(&items[i]) || !lies_on_one_of(&current_drives, items[i].drive))
            items[kept++] = items[i];
    collection->count = kept;
    table_release(&current_drives);
}

/* By drive. Within one, SOFTWARE comes first because the others look things up in it, and files come last. */
static int compare_items(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    int by_drive = strcmp(a->drive.data, b->drive.data), by_role = (int)a->scope.role - (int)b->scope.role;
    return by_drive ? by_drive : by_role ? by_role : strcmp(a->scope.file, b->scope.file);
}

static size_t shared_folders(const char *a, const char *b)
{
    size_t count = 0;
    for (; *a && *a == *b; a++, b++)
        count += *a == '/' || *a == '\\';
    return count * 2 + (*a == *b);
}

static struct text nearest_host(const struct item *first, const struct item *end, struct text drive)
{
    struct text host = TEXT_OF("");
    size_t best = 0;
    for (const struct item *item = first; item < end; item++) {
        size_t nearness = item->host.size ? 1 + shared_folders(item->drive.data, drive.data) : 0;
        if (nearness > best)
            host = item->host;
        else if (nearness && nearness == best && !text_equals_nocase(host, item->host))
            host = TEXT_OF("");
        best = MAX_OF(best, nearness);
    }
    return host;
}

static void take_machine(const struct collection *collection, const struct item *first, const struct item *end)
{
    struct inventory *inventory = collection->inventory;
    struct text host = nearest_host(first, end, first->drive);
    if (!host.size)
        host = nearest_host(collection->items, collection->items + collection->count, first->drive);
    struct machine machine = {.inventory = inventory, .host = host};
    struct hive_file software = {0};
    for (const struct item *item = first; item < end; item++) {
        machine.host = item->host.size ? item->host : host;
        machine.drive = item->is_loose ? NULL : item->drive.data;
        if (!item->is_hive) {
            files_take(&machine, item->scope.file);
        } else if (item == first && item->scope.role == HIVE_SOFTWARE) {
            if (!hive_file_open(&software, item->scope.file, inventory, inventory_reporter(inventory)))
                continue;
            machine_use_software(&machine, &software.root);
            keys_take(&machine, &software.root, item->scope);
        } else if (item->scope.role != HIVE_OTHER) {
            hive_file_take(&machine, item->scope);
        }
    }
    machine_release(&machine);
    hive_file_close(&software);
}

static void take_all(struct collection *collection)
{
    drop_old_copies(collection);
    struct item *items = collection->items;
    for (size_t i = 0; i < collection->count; i++)
        if (items[i].is_loose || items[i].scope.role == HIVE_SYSTEM)
            look_inside(collection, &items[i]);
    if (collection->count)
        qsort(items, collection->count, sizeof *items, compare_items);
    for (size_t first = 0, end = 0; first < collection->count; first = end) {
        while (end < collection->count && text_equals(items[end].drive, items[first].drive))
            end++;
        take_machine(collection, items + first, items + end);
    }
    collection->inventory->failed |= collection->arena.failed;
    free(items);
    arena_release(&collection->arena);
}

void collection_take_files(struct inventory *inventory, const char *const *paths, size_t count)
{
    struct collection collection = {.inventory = inventory};
    for (size_t i = 0; i < count; i++)
        add_file(&collection, paths[i]);
    take_all(&collection);
}

/* A file or folder that may not be read could be a hive, or hold one. */
static enum status add_walked_file(void *context, const char *path, struct diag *walk_diag UNUSED)
{
    struct collection *collection = context;
    struct diag diag;
    add_file(collection, path);
    if (inventory_has_read(collection->inventory, path) || fs_is_device(path))
        return STATUS_OK;
    FILE *file = fs_open(path, "rb");
    if (file)
        (void)fclose(file);
    else if (errno == EACCES)
        inventory_check(collection->inventory, diag_errno(&diag, path, "open", errno), &diag);
    return STATUS_OK;
}

static void note_found(void *found, const char *path UNUSED)
{
    *(bool *)found = true;
}

enum status collection_take(struct inventory *inventory, const char *path, struct diag *diag)
{
    struct collection collection = {.inventory = inventory};
    struct file_visitor add = {.visit = add_file, .context = &collection};
    struct fs_info info;
    bool is_drive = false;
    enum status status = STATUS_OK;
    if (fs_stat(path, &info) && info.is_folder)
        files_find(inventory, path, TEXT_OF("Windows\\System32\\config"), TEXT_OF("SYSTEM|SOFTWARE"),
                   (struct file_visitor){.visit = note_found, .context = &is_drive});
    if (is_drive) {
        hive_files_find(inventory, path, add);
        files_find_entries(inventory, path, add);
    } else {
        status = fs_walk_all(path, add_walked_file, &collection, diag);
    }
    take_all(&collection);
    return status == STATUS_OK && inventory->failed ? diag_no_memory(diag) : status;
}
