#include "engine/inventory/hive_file.h"

#include "core/base/fs.h"
#include "core/formats/registry/base_block.h"
#include "core/formats/registry/transaction_log.h"

#define CONFIG "Windows\\System32\\config"

/* The user is the folder that stands for "*", unless the row names one. */
static const struct hive_place {
    const char *folder, *name;
    enum hive_role role;
    const char *user;
} places[] = {
    {CONFIG, "SOFTWARE", HIVE_SOFTWARE},
    {CONFIG, "SYSTEM", HIVE_SYSTEM},
    {CONFIG, "DEFAULT", HIVE_USER, ".DEFAULT"},
    {"Users|Documents and Settings\\*", "NTUSER.DAT|NTUSER.MAN", HIVE_USER},
    {"Users\\*\\AppData\\Local\\Microsoft\\Windows", "UsrClass.dat", HIVE_USER_CLASSES},
    {"Windows\\ServiceProfiles\\*", "NTUSER.DAT", HIVE_USER},
    {CONFIG, "SAM|SECURITY|COMPONENTS|DRIVERS|ELAM|BBI", HIVE_OTHER},
    {"Windows\\AppCompat\\Programs", "Amcache.hve", HIVE_OTHER},
};

bool hive_file_recognise(const char *path, bool *is_log)
{
    char head[HIVE_SECTOR_BYTES];
    struct fs_info info;
    FILE *file = fs_stat(path, &info) && info.size_bytes >= sizeof head ? fs_open(path, "rb") : NULL;
    bool is_hive = file && base_block_recognise((struct text){head, fread(head, 1, sizeof head, file)});
    if (file)
        (void)fclose(file);
    *is_log = is_hive && base_block_is_of_log(head);
    return is_hive;
}

struct logs {
    struct inventory *inventory;
    struct reporter damage;
    struct text folder; /* of the hive, as its path starts */
    bool are_needed;
    struct transaction_log items[3];
    struct buffer bytes[3], paths[3];
    size_t count;
};

static void note_log(void *context, const char *path)
{
    struct logs *logs = context;
    struct buffer key = {0};
    buffer_add(&key, logs->folder);
    buffer_add(&key, text_file_name(text_from(path)));
    logs->inventory->failed |=
        !fs_is_device(path) && (key.failed || !table_add(&logs->inventory->logs_found, buffer_text(&key)));
    buffer_release(&key);
}

/* Windows spells a log's name in another case than its hive's, so the folder must be listed. That is done once, since
 * it may hold thousands of hives. */
static void list_logs(struct logs *logs)
{
    struct buffer folder = {0};
    buffer_add(&folder, logs->folder.size ? logs->folder : TEXT_OF("."));
    if (!folder.failed && !table_find(&logs->inventory->folders_listed, logs->folder)) {
        logs->inventory->failed |= !table_add(&logs->inventory->folders_listed, logs->folder);
        files_find(logs->inventory, buffer_string(&folder), TEXT_ABSENT, TEXT_OF("*.LOG|*.LOG1|*.LOG2"),
                   (struct file_visitor){.visit = note_log, .context = logs});
    }
    logs->inventory->failed |= folder.failed;
    buffer_release(&folder);
}

static void read_log(struct logs *logs, struct text found)
{
    struct diag diag;
    size_t i = logs->count++;
    buffer_add(&logs->paths[i], found);
    const char *path = buffer_string(&logs->paths[i]);
    inventory_note_file(logs->inventory, path);
    if (logs->are_needed && fs_read_file(path, HIVE_LIMIT_BYTES, &logs->bytes[i], &diag) != STATUS_OK)
        reporter_report(logs->damage, &diag);
    logs->items[i] = (struct transaction_log){.file = path, .bytes = buffer_text(&logs->bytes[i])};
}

/* Two folders can differ only in case. */
static void read_logs(struct logs *logs, const char *hive_path)
{
    static const char *const endings[] = {".LOG", ".LOG1", ".LOG2"};
    const struct table *found = &logs->inventory->logs_found;
    struct buffer wanted = {0};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        buffer_clear(&wanted);
        buffer_printf(&wanted, "%s%s", hive_path, endings[i]);
        logs->inventory->failed |= wanted.failed;
        for (const struct table_item *log = table_find(found, buffer_text(&wanted)); log;
             log = table_find_older(found, log))
            if (logs->count < COUNT_OF(logs->items) && text_starts_with(log->key, logs->folder))
                read_log(logs, log->key);
    }
    buffer_release(&wanted);
}

static void apply_logs(struct buffer *bytes, const char *path, struct inventory *inventory, struct reporter damage)
{
    struct logs logs = {.inventory = inventory,
                        .damage = damage,
                        .folder = {path, (size_t)(text_file_name(text_from(path)).data - path)},
                        .are_needed = base_block_is_dirty(bytes->data)};
    struct diag diag;
    list_logs(&logs);
    read_logs(&logs, path);
    if (transaction_logs_apply(bytes, path, logs.items, logs.count, &diag) != STATUS_OK)
        reporter_report(damage, &diag);
    for (size_t i = 0; i < logs.count; i++) {
        buffer_release(&logs.bytes[i]);
        buffer_release(&logs.paths[i]);
    }
}

bool hive_file_open(struct hive_file *file, const char *path, struct inventory *inventory, struct reporter damage)
{
    struct diag diag;
    *file = (struct hive_file){0};
    enum status status = fs_is_device(path) ? STATUS_OK : fs_read_file(path, HIVE_LIMIT_BYTES, &file->bytes, &diag);
    if (status == STATUS_OK && base_block_recognise(buffer_text(&file->bytes)))
        apply_logs(&file->bytes, path, inventory, damage);
    if (status == STATUS_OK)
        status = hive_open(buffer_text(&file->bytes), path, damage, &file->hive, &diag);
    inventory->failed |= status == STATUS_OUT_OF_MEMORY || file->bytes.failed;
    if (status == STATUS_OK)
        file->root = hive_root(file->hive);
    else
        reporter_report(damage, &diag);
    return status == STATUS_OK;
}

void hive_file_close(struct hive_file *file)
{
    hive_close(file->hive);
    buffer_release(&file->bytes);
    *file = (struct hive_file){0};
}

void hive_file_take(struct machine *machine, struct hive_scope scope)
{
    struct hive_file file;
    if (hive_file_open(&file, scope.file, machine->inventory, inventory_reporter(machine->inventory)))
        keys_take(machine, &file.root, scope);
    hive_file_close(&file);
}

/* The part of `path` that stands where `pattern` has its "*". */
static struct text wildcard_in(const char *path, const char *pattern)
{
    if (!strchr(pattern, '*'))
        return TEXT_ABSENT;
    for (; *pattern != '*'; pattern++)
        path += *pattern == '\\' ? strcspn(path, "/\\") + 1 : 0;
    return (struct text){path, strcspn(path, "/\\")};
}

bool hive_file_locate(const char *path, struct hive_scope *scope, size_t *drive_size)
{
    for (const struct hive_place *place = places; place < places + COUNT_OF(places); place++) {
        if (!files_fit(path, text_from(place->folder), text_from(place->name), drive_size))
            continue;
        struct text user = place->user ? text_from(place->user) : wildcard_in(path + *drive_size, place->folder);
        *scope = (struct hive_scope){.role = place->role, .user = user, .file = path};
        return true;
    }
    return false;
}

void hive_files_find(struct inventory *inventory, const char *drive, struct file_visitor visitor)
{
    for (const struct hive_place *place = places; place < places + COUNT_OF(places); place++)
        if (place->role != HIVE_OTHER)
            files_find(inventory, drive, text_from(place->folder), text_from(place->name), visitor);
}

static enum hive_role role_by_keys(const struct registry_key *root)
{
    static const struct {
        const char *key;
        enum hive_role role;
    } signs[] = {{"Software", HIVE_USER},      {"Environment", HIVE_USER},   {"Local Settings", HIVE_USER_CLASSES},
                 {"CLSID", HIVE_USER_CLASSES}, {"Microsoft", HIVE_SOFTWARE}, {"Classes", HIVE_SOFTWARE}};
    if (registry_has_key(root, "Select") || registry_has_key(root, "ControlSet001"))
        return HIVE_SYSTEM;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (registry_has_key(root, signs[i].key))
            return signs[i].role;
    return HIVE_OTHER;
}

/* A name comes before the keys, because a user can add any key to their own hive. */
struct hive_scope hive_file_identify(const struct hive_file *file, const char *path, struct arena *arena)
{
    struct text original = hive_original_path(file->hive, arena);
    const struct text names[] = {text_file_name(text_from(path)), text_file_name(original)};
    struct hive_scope scope = {.user = names[0], .file = path};
    struct text profile = text_head(original, original.size - names[1].size - (original.size > names[1].size));
    if (text_equals_nocase(names[1], TEXT_OF("NTUSER.DAT")) && text_find_last_char(profile, '\\') != TEXT_NOT_FOUND)
        scope.user = text_file_name(profile);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        for (const struct hive_place *place = places; place < places + COUNT_OF(places); place++) {
            scope.role = place->role;
            if (location_part_fits(text_from(place->name), names[i]))
                return scope;
        }
    }
    scope.role = role_by_keys(&file->root);
    return scope;
}
