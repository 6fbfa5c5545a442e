/* After its base block, a hive is a row of bins, and each bin a row of cells. A cell starts with its size, which is
 * negative while it is in use, and cells name one another by offset.
 *
 * A key is found through its parent's list of subkeys. It also names its parent, so where a list is damaged the subkeys
 * are found by searching the whole file. */
#include "core/formats/registry/hive.h"

#include "core/base/buffer.h"
#include "core/base/table.h"
#include "core/base/timestamp.h"
#include "core/base/unicode.h"
#include "core/formats/registry/base_block.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    BIN_BYTES = 8,
    BIN_HEADER_BYTES = 32,
    CELL_ALIGNMENT = 8,

    KEY_FLAGS = 2,
    KEY_CHANGED = 4,
    KEY_PARENT = 16,
    KEY_SUBKEY_COUNT = 20,
    KEY_SUBKEYS = 28,
    KEY_VALUE_COUNT = 36,
    KEY_VALUES = 40,
    KEY_NAME_BYTES = 72,
    KEY_NAME = 76,
    KEY_NAME_IS_LATIN1 = 0x20,
    KEY_IS_PREDEFINED = 0x40, /* its count of values is a handle instead */

    VALUE_NAME_BYTES = 2,
    VALUE_DATA_BYTES = 4,
    VALUE_DATA = 8,
    VALUE_TYPE = 12,
    VALUE_FLAGS = 16,
    VALUE_NAME = 20,
    VALUE_NAME_IS_LATIN1 = 0x1,

    SEGMENT_BYTES = 16344, /* from version 1.4, longer data is stored in segments of this size */
    FEW_SUBKEYS = 32,      /* among which a name is searched for without an index */
};

#define DATA_IS_INLINE UINT32_C(0x80000000)

struct hive {
    const char *file;
    const char *base_block;
    struct text bins;
    uint32_t root;
    struct reporter reporter;
    uint32_t reported[HIVE_MESSAGE_LIMIT];
    size_t reported_count;
    uint64_t budget_bytes;

    uint64_t *family; /* parent << 32 | key for every key, sorted; made at the first damaged list */
    size_t family_count, family_capacity;

    struct table index; /* of the large keys that have been searched: "parent" for each, and "parent\name" */
    struct buffer index_key;
    bool index_failed;
};

struct indexed_key {
    struct table_item item;
    uint32_t offset;
};

static void report(struct hive *hive, uint32_t offset, const char *cause)
{
    for (size_t i = 0; i < hive->reported_count; i++)
        if (hive->reported[i] == offset)
            return;
    if (hive->reported_count == HIVE_MESSAGE_LIMIT)
        return;
    hive->reported[hive->reported_count++] = offset;
    struct diag diag;
    (void)diag_at_offset(&diag, STATUS_DAMAGED, hive->file, (uint64_t)offset + HIVE_PAGE_BYTES, "%s%s", cause,
                         hive->reported_count == HIVE_MESSAGE_LIMIT ? "; further damage is not listed" : "");
    reporter_report(hive->reporter, &diag);
}

static bool spend(struct hive *hive, size_t size_bytes)
{
    if (hive->budget_bytes && hive->budget_bytes <= size_bytes)
        report(hive, hive->root, "the hive's keys lead in circles, so the rest is left out");
    hive->budget_bytes -= hive->budget_bytes < size_bytes ? hive->budget_bytes : size_bytes;
    return hive->budget_bytes;
}

/* The contents of a cell that is in use and has at least `size` bytes; otherwise absent. */
static struct text cell_at(const struct hive *hive, uint32_t offset, size_t size)
{
    struct text rest = text_skip(hive->bins, offset);
    if (offset % CELL_ALIGNMENT || rest.size < CELL_ALIGNMENT)
        return TEXT_ABSENT;
    uint32_t cell_bytes = 0 - load_u32(rest.data);
    return cell_bytes >= size + 4 && cell_bytes <= rest.size ? text_skip(text_head(rest, cell_bytes), 4) : TEXT_ABSENT;
}

static const char *key_at(const struct hive *hive, uint32_t offset)
{
    struct text cell = cell_at(hive, offset, KEY_NAME);
    return text_starts_with(cell, TEXT_OF("nk")) && load_u16(cell.data + KEY_NAME_BYTES) <= cell.size - KEY_NAME
               ? cell.data
               : NULL;
}

/* The name as UTF-8, or absent if it is not the one that is wanted. */
static struct text select_name(struct hive *hive, struct text stored, bool is_latin1, struct text wanted,
                               struct buffer *storage)
{
    if (!spend(hive, KEY_NAME + stored.size) || (wanted.data && stored.size > wanted.size * 2))
        return TEXT_ABSENT;
    buffer_clear(storage);
    char *out = buffer_reserve(storage, stored.size * 2);
    if (!out) {
        report(hive, hive->root, "there is not enough memory to read the hive");
        return TEXT_ABSENT;
    }
    struct text name = {out, is_latin1 ? unicode_from_latin1(stored, out)
                                       : unicode_from_utf16(stored.data, stored.size / 2, out)};
    return !wanted.data || text_equals_nocase(name, wanted) ? name : TEXT_ABSENT;
}

/* Subkeys */

struct subkey_visit {
    const struct registry_key *parent;
    struct text wanted;
    const struct registry_visitor *visitor; /* NULL to only check and count */
    struct buffer name;
    size_t count;
};

static bool visit_subkey(struct subkey_visit *visit, uint32_t offset)
{
    struct hive *hive = visit->parent->registry;
    const char *key = key_at(hive, offset);
    if (!spend(hive, sizeof offset) || !key || offset == hive->root)
        return false;
    visit->count++;
    if (!visit->visitor)
        return true;
    struct text name = select_name(hive, (struct text){key + KEY_NAME, load_u16(key + KEY_NAME_BYTES)},
                                   load_u16(key + KEY_FLAGS) & KEY_NAME_IS_LATIN1, visit->wanted, &visit->name);
    if (name.data)
        visit->visitor->subkey(visit->visitor->context, name,
                               &(struct registry_key){.methods = visit->parent->methods,
                                                      .registry = hive,
                                                      .handle = offset,
                                                      .changed = timestamp_checked(load_u64(key + KEY_CHANGED))});
    return true;
}

/* "li" lists keys, "lf" and "lh" list keys with a hint each, and "ri" lists such lists. False at the first damage. */
static bool visit_list(struct subkey_visit *visit, uint32_t offset, bool may_nest)
{
    struct text list = cell_at(visit->parent->registry, offset, 4);
    bool nests = may_nest && text_starts_with(list, TEXT_OF("ri"));
    bool has_hints = text_starts_with(list, TEXT_OF("lf")) || text_starts_with(list, TEXT_OF("lh"));
    if (!spend(visit->parent->registry, sizeof offset) ||
        (!nests && !has_hints && !text_starts_with(list, TEXT_OF("li"))))
        return false;
    size_t stride = has_hints ? 8 : 4, end = 4 + stride * load_u16(list.data + 2);
    if (end > list.size)
        return false;
    for (size_t at = 4; at < end; at += stride) {
        uint32_t member = load_u32(list.data + at);
        if (!(nests ? visit_list(visit, member, false) : visit_subkey(visit, member)))
            return false;
    }
    return true;
}

static int compare_numbers(const void *a, const void *b)
{
    return (load_u64(a) > load_u64(b)) - (load_u64(a) < load_u64(b));
}

static void gather_family(struct hive *hive)
{
    for (uint32_t offset = 0; offset < hive->bins.size; offset += CELL_ALIGNMENT) {
        const char *key = key_at(hive, offset);
        if (key && ARRAY_RESERVE(hive->family, hive->family_capacity, hive->family_count + 1))
            hive->family[hive->family_count++] = (uint64_t)load_u32(key + KEY_PARENT) << 32 | offset;
    }
    if (hive->family)
        qsort(hive->family, hive->family_count, sizeof *hive->family, compare_numbers);
}

static void visit_by_parent(struct subkey_visit *visit)
{
    struct hive *hive = visit->parent->registry;
    if (!hive->family)
        gather_family(hive);
    if (!hive->family)
        return;
    size_t first = 0;
    for (size_t end = hive->family_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (hive->family[middle] >> 32 < visit->parent->handle)
            first = middle + 1;
        else
            end = middle;
    }
    for (; first < hive->family_count && hive->family[first] >> 32 == visit->parent->handle && hive->budget_bytes;
         first++)
        visit_subkey(visit, (uint32_t)hive->family[first]);
}

static void walk_subkeys(const struct registry_key *parent, struct text name, const struct registry_visitor *visitor)
{
    struct hive *hive = parent->registry;
    const char *key = key_at(hive, (uint32_t)parent->handle);
    if (key && !load_u32(key + KEY_SUBKEY_COUNT))
        return;
    struct subkey_visit visit = {.parent = parent, .wanted = name};
    bool is_whole =
        key && visit_list(&visit, load_u32(key + KEY_SUBKEYS), true) && visit.count == load_u32(key + KEY_SUBKEY_COUNT);
    visit.visitor = visitor;
    if (is_whole) {
        visit_list(&visit, load_u32(key + KEY_SUBKEYS), true);
    } else if (hive->budget_bytes) {
        report(hive, (uint32_t)parent->handle, "this key's list of subkeys is damaged, so some may be missing");
        visit_by_parent(&visit);
    }
    buffer_release(&visit.name);
}

/* The text lasts until the next call. */
static struct text index_key_of(const struct registry_key *parent, struct text name)
{
    struct buffer *key = &((struct hive *)parent->registry)->index_key;
    buffer_clear(key);
    buffer_printf(key, "%" PRIxPTR "%s", parent->handle, name.data ? "\\" : "");
    buffer_add(key, name);
    ((struct hive *)parent->registry)->index_failed |= key->failed;
    return buffer_text(key);
}

static void index_subkey(void *parent, struct text name, const struct registry_key *subkey)
{
    struct hive *hive = subkey->registry;
    bool has_room = hive->index.size_bytes / 2 <= hive->bins.size; /* as every hive without circles has */
    struct indexed_key *indexed = has_room ? table_add(&hive->index, index_key_of(parent, name)) : NULL;
    hive->index_failed |= !indexed;
    if (indexed)
        indexed->offset = (uint32_t)subkey->handle;
}

/* Each task and each class is looked up among thousands. Windows keeps subkeys sorted, but a file need not. */
static bool has_index(struct registry_key parent)
{
    struct hive *hive = parent.registry;
    const char *key = key_at(hive, (uint32_t)parent.handle);
    if (hive->index_failed || !key || load_u32(key + KEY_SUBKEY_COUNT) <= FEW_SUBKEYS)
        return false;
    if (!table_find(&hive->index, index_key_of(&parent, TEXT_ABSENT))) {
        index_subkey(&parent, TEXT_ABSENT, &parent);
        walk_subkeys(&parent, TEXT_ABSENT, &(struct registry_visitor){.subkey = index_subkey, .context = &parent});
    }
    return !hive->index_failed;
}

static void visit_subkeys(const struct registry_key *parent, struct text name, const struct registry_visitor *visitor)
{
    struct hive *hive = parent->registry;
    struct text key = name.data && has_index(*parent) ? index_key_of(parent, name) : TEXT_ABSENT;
    if (!key.data || hive->index_failed) {
        walk_subkeys(parent, name, visitor);
        return;
    }
    struct subkey_visit visit = {.parent = parent, .wanted = name, .visitor = visitor};
    for (const struct indexed_key *found = table_find(&hive->index, key); found && hive->budget_bytes;
         found = table_find_older(&hive->index, found))
        visit_subkey(&visit, found->offset);
    buffer_release(&visit.name);
}

/* Values */

static struct text join_segments(struct hive *hive, struct text record, size_t size, struct buffer *storage)
{
    size_t count = load_u16(record.data + 2);
    struct text list = cell_at(hive, load_u32(record.data + 4), count * 4);
    buffer_clear(storage);
    for (size_t i = 0; list.data && i < count && storage->size < size; i++) {
        size_t part = size - storage->size < SEGMENT_BYTES ? size - storage->size : SEGMENT_BYTES;
        struct text segment = cell_at(hive, load_u32(list.data + 4 * i), part);
        if (!segment.data)
            break;
        buffer_add(storage, text_head(segment, part));
    }
    return storage->size == size ? buffer_text(storage) : TEXT_ABSENT;
}

static struct text value_data(struct hive *hive, const char *value, struct buffer *storage)
{
    uint32_t size = load_u32(value + VALUE_DATA_BYTES);
    if (!size || size & DATA_IS_INLINE)
        return text_head((struct text){value + VALUE_DATA, 4}, size & ~DATA_IS_INLINE);
    struct text cell = cell_at(hive, load_u32(value + VALUE_DATA), 4);
    if (size > hive->bins.size || !spend(hive, size))
        return TEXT_ABSENT;
    if (cell.size >= size)
        return text_head(cell, size);
    return cell.size >= 8 && text_starts_with(cell, TEXT_OF("db")) ? join_segments(hive, cell, size, storage)
                                                                   : TEXT_ABSENT;
}

static void visit_values(const struct registry_key *owner, struct text wanted, const struct registry_visitor *visitor)
{
    struct hive *hive = owner->registry;
    const char *key = key_at(hive, (uint32_t)owner->handle);
    size_t count = key && !(load_u16(key + KEY_FLAGS) & KEY_IS_PREDEFINED) ? load_u32(key + KEY_VALUE_COUNT) : 0;
    struct text list = count ? cell_at(hive, load_u32(key + KEY_VALUES), 0) : TEXT_ABSENT;
    if (list.size / 4 < count) {
        report(hive, (uint32_t)owner->handle, "this key's list of values is damaged, so some are missing");
        count = list.size / 4;
    }
    struct buffer name = {0}, data = {0};
    for (size_t i = 0; i < count && spend(hive, 4); i++) {
        uint32_t offset = load_u32(list.data + 4 * i);
        struct text cell = cell_at(hive, offset, VALUE_NAME);
        if (!text_starts_with(cell, TEXT_OF("vk")) || load_u16(cell.data + VALUE_NAME_BYTES) > cell.size - VALUE_NAME) {
            report(hive, (uint32_t)owner->handle, "a value of this key is damaged, and is left out");
            continue;
        }
        struct text stored = {cell.data + VALUE_NAME, load_u16(cell.data + VALUE_NAME_BYTES)};
        struct registry_value value = {
            .name = select_name(hive, stored, load_u16(cell.data + VALUE_FLAGS) & VALUE_NAME_IS_LATIN1, wanted, &name),
            .type = load_u32(cell.data + VALUE_TYPE)};
        if (!value.name.data)
            continue;
        value.data = value_data(hive, cell.data, &data);
        if (!value.data.data)
            report(hive, offset, "this value's data is damaged");
        visitor->value(visitor->context, &value);
    }
    buffer_release(&name);
    buffer_release(&data);
}

/* The file */

static bool cells_fill(struct text bin)
{
    struct text rest = text_skip(bin, BIN_HEADER_BYTES);
    while (rest.size) {
        uint32_t size = load_u32(rest.data);
        size = size >> 31 ? 0 - size : size;
        if (!size || size % CELL_ALIGNMENT || size > rest.size)
            return false;
        rest = text_skip(rest, size);
    }
    return true;
}

/* Visits check only the cells that they use. This finds damage anywhere, and reports each stretch of it once. */
static void check_bins(struct hive *hive, size_t size)
{
    if (size > hive->bins.size)
        report(hive, (uint32_t)hive->bins.size, "the hive is cut short here");
    bool was_whole = true;
    for (struct text rest = text_head(hive->bins, size); rest.size >= HIVE_PAGE_BYTES;) {
        size_t bin_bytes = load_u32(rest.data + BIN_BYTES);
        bool is_whole = text_starts_with(rest, TEXT_OF("hbin")) && bin_bytes && bin_bytes % HIVE_PAGE_BYTES == 0 &&
                        bin_bytes <= rest.size && spend(hive, bin_bytes) && cells_fill(text_head(rest, bin_bytes));
        if (was_whole && !is_whole)
            report(hive, (uint32_t)(rest.data - hive->bins.data), "this part of the hive is damaged");
        was_whole = is_whole;
        rest = text_skip(rest, is_whole ? bin_bytes : HIVE_PAGE_BYTES);
    }
}

enum status hive_open(struct text bytes, const char *file, struct reporter reporter, struct hive **result,
                      struct diag *diag)
{
    *result = NULL;
    if (!base_block_recognise(bytes))
        return diag_fail(diag, STATUS_INVALID, "%s: it is not a registry hive", file);
    struct hive *hive = malloc(sizeof *hive);
    if (!hive)
        return diag_no_memory(diag);
    *hive = (struct hive){.file = file,
                          .base_block = bytes.data,
                          .bins = text_skip(text_head(bytes, HIVE_LIMIT_BYTES), HIVE_PAGE_BYTES),
                          .root = load_u32(bytes.data + BASE_ROOT),
                          .reporter = reporter,
                          .budget_bytes = (uint64_t)bytes.size * HIVE_PASS_LIMIT,
                          .index = {.item_size = sizeof(struct indexed_key), .ignores_case = true}};
    if (!key_at(hive, hive->root))
        hive->root = BIN_HEADER_BYTES; /* where Windows puts it */
    check_bins(hive, load_u32(bytes.data + BASE_BINS_BYTES));
    *result = hive;
    return STATUS_OK;
}

void hive_close(struct hive *hive)
{
    if (!hive)
        return;
    free(hive->family);
    table_release(&hive->index);
    buffer_release(&hive->index_key);
    free(hive);
}

struct registry_key hive_root(struct hive *hive)
{
    static const struct registry_methods methods = {.visit_subkeys = visit_subkeys, .visit_values = visit_values};
    return (struct registry_key){.methods = &methods, .registry = hive, .handle = hive->root};
}

bool hive_has_root(const struct hive *hive)
{
    return key_at(hive, hive->root) != NULL;
}

struct text hive_original_path(const struct hive *hive, struct arena *arena)
{
    struct text stored = {hive->base_block + BASE_FILE_NAME, (size_t)BASE_FILE_NAME_UNITS * 2};
    return registry_text((struct registry_value){.type = REGISTRY_STRING, .data = stored}, arena);
}
