#include "engine/inventory/inventory.h"

#include <stdlib.h>

struct index_item {
    struct table_item item;
    size_t index;
    bool is_paired; /* both the file of this task and its record in the registry have been seen */
};

struct inventory *inventory_new(void)
{
    struct inventory *inventory = calloc(1, sizeof *inventory);
    if (inventory) {
        inventory->by_place = (struct table){.item_size = sizeof(struct index_item), .ignores_case = true};
        inventory->files_read = inventory->folders_listed = (struct table){.item_size = sizeof(struct table_item)};
        inventory->logs_found = (struct table){.item_size = sizeof(struct table_item), .ignores_case = true};
    }
    return inventory;
}

void inventory_free(struct inventory *inventory)
{
    if (!inventory)
        return;
    free(inventory->entries);
    free(inventory->messages);
    table_release(&inventory->by_place);
    table_release(&inventory->files_read);
    table_release(&inventory->logs_found);
    table_release(&inventory->folders_listed);
    arena_release(&inventory->texts);
    free(inventory);
}

static struct text keep(struct inventory *inventory, struct text text)
{
    text = text_cut(text, INVENTORY_TEXT_LIMIT_BYTES);
    inventory->size_bytes += text.size;
    return arena_copy(&inventory->texts, text);
}

static void take_report(void *context, const struct diag *diag)
{
    struct inventory *inventory = context;
    struct text message = text_from(diag->message);
    for (size_t i = 0; i < inventory->message_count; i++)
        if (text_equals(inventory->messages[i], message))
            return;
    inventory->fault_count++;
    if (inventory->message_count == INVENTORY_MESSAGE_LIMIT)
        return;
    message = keep(inventory, message);
    if (message.data && ARRAY_RESERVE(inventory->messages, inventory->message_capacity, inventory->message_count + 1))
        inventory->messages[inventory->message_count++] = message;
    else
        inventory->failed = true;
}

struct reporter inventory_reporter(struct inventory *inventory)
{
    return (struct reporter){.report = take_report, .context = inventory};
}

bool inventory_check(struct inventory *inventory, enum status status, const struct diag *diag)
{
    inventory->failed |= status == STATUS_OUT_OF_MEMORY;
    if (status != STATUS_OK)
        take_report(inventory, diag);
    return status == STATUS_OK;
}

/* A task is stored twice, as a file and in the registry, so it goes by its name. All else goes by its place and its
 * command, because hives of unknown users or hosts can have the same place. */
static struct index_item *find(const struct inventory *inventory, const struct found_entry *entry, struct buffer *key)
{
    bool is_task = entry->kind == AUTOSTART_SCHEDULED_TASK && text_starts_with(entry->name, TEXT_OF("\\"));
    buffer_add(key, entry->host);
    buffer_add_char(key, '\0');
    buffer_add(key, text_cut(is_task ? entry->name : entry->place, INVENTORY_TEXT_LIMIT_BYTES));
    buffer_add_char(key, '\0');
    buffer_add(key, text_cut(is_task ? TEXT_ABSENT : entry->command, INVENTORY_TEXT_LIMIT_BYTES));
    return table_find(&inventory->by_place, buffer_text(key));
}

bool inventory_has(const struct inventory *inventory, const struct found_entry *entry)
{
    struct buffer key = {0};
    const struct index_item *item = find(inventory, entry, &key);
    buffer_release(&key);
    return item && inventory->entries[item->index].changed == entry->changed;
}

static void add_new(struct inventory *inventory, const struct found_entry *entry, struct text key)
{
    if (inventory->size_bytes + inventory->by_place.size_bytes > INVENTORY_LIMIT_BYTES) {
        struct diag diag;
        (void)diag_fail(&diag, STATUS_LIMIT, "the autostart entries take more than %d MB, so the rest are left out",
                        INVENTORY_LIMIT_BYTES >> 20);
        take_report(inventory, &diag);
        return;
    }
    struct index_item *item = ARRAY_RESERVE(inventory->entries, inventory->capacity, inventory->count + 1)
                                  ? table_add(&inventory->by_place, key)
                                  : NULL;
    if (!item) {
        inventory->failed = true;
        return;
    }
    item->index = inventory->count++;
    struct found_entry *copy = &inventory->entries[item->index];
    *copy = *entry;
    struct text *texts[] = {&copy->host, &copy->name, &copy->command, &copy->place, &copy->user, &copy->file};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        *texts[i] = keep(inventory, *texts[i]);
    inventory->size_bytes += sizeof *copy;
}

/* A task's file and its record in the registry are one entry, however they spell the command. Any further task of that
 * name which runs something else is another entry, as when the hosts of two machines are both unknown. */
static bool is_a_namesake(const struct index_item *item, const struct found_entry *known,
                          const struct found_entry *entry)
{
    if (!item->is_paired && known->is_in_registry != entry->is_in_registry)
        return false;
    return known->command.data && entry->command.data &&
           !text_equals_nocase(known->command, text_cut(entry->command, INVENTORY_TEXT_LIMIT_BYTES));
}

void inventory_add(struct inventory *inventory, const struct found_entry *entry)
{
    struct buffer key = {0};
    struct index_item *item = find(inventory, entry, &key);
    struct found_entry *known = item ? &inventory->entries[item->index] : NULL;
    if (!known || is_a_namesake(item, known, entry)) {
        add_new(inventory, entry, buffer_text(&key));
    } else {
        item->is_paired = known->is_in_registry != entry->is_in_registry;
        if (!known->command.data)
            known->command = keep(inventory, entry->command);
    }
    inventory->failed |= key.failed || inventory->texts.failed;
    buffer_release(&key);
}

void inventory_note_file(struct inventory *inventory, const char *path)
{
    inventory->failed |= !table_use(&inventory->files_read, text_from(path));
}

bool inventory_has_read(const struct inventory *inventory, const char *path)
{
    return table_find(&inventory->files_read, text_from(path)) != NULL;
}
