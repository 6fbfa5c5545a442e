/* A map leads from a hash to a chain of items, newest first. Only equal keys and chance collisions share a chain. */
#include "core/base/table.h"

#include "core/base/hash.h"

#include <stdlib.h>

enum {
    ITEM_OVERHEAD_BYTES = 48 /* its share of the map, and what malloc adds to a block */
};

static uint64_t hash_of(const struct table *table, struct text key)
{
    return table->ignores_case ? hash_text_nocase(table->seed, key) : hash_text(table->seed, key);
}

static struct table_item *first_with_key(const struct table *table, struct table_item *item, struct text key)
{
    while (item && !(table->ignores_case ? text_equals_nocase(item->key, key) : text_equals(item->key, key)))
        item = item->older;
    return item;
}

void *table_find(const struct table *table, struct text key)
{
    return table->by_use.count ? first_with_key(table, map_get(&table->by_hash, hash_of(table, key)), key) : NULL;
}

void *table_find_older(const struct table *table, const void *item)
{
    const struct table_item *newer = item;
    return first_with_key(table, newer->older, newer->key);
}

static void set_size(struct table *table, struct table_item *item, size_t size_bytes)
{
    table->size_bytes += size_bytes - item->size_bytes;
    if (table->budget)
        table->budget->used_bytes += size_bytes - item->size_bytes;
    item->size_bytes = size_bytes;
}

void table_weigh(struct table *table, void *item, size_t owned_bytes)
{
    set_size(table, item, table->item_size + ((struct table_item *)item)->key.size + ITEM_OVERHEAD_BYTES + owned_bytes);
}

void *table_add(struct table *table, struct text key)
{
    char *block = calloc(1, table->item_size + key.size);
    struct table_item *item = (void *)block;
    if (!item)
        return NULL;
    if (!table->by_use.count) /* The system places the heap and the stack at random. */
        table->seed = hash_u64((uintptr_t)block, (uintptr_t)&key);
    item->key = (struct text){block + table->item_size, key.size};
    if (key.size)
        memcpy(block + table->item_size, key.data, key.size);
    item->hash = hash_of(table, key);
    item->older = map_get(&table->by_hash, item->hash);
    if (!map_put(&table->by_hash, item->hash, item)) {
        free(item);
        return NULL;
    }
    if (item->older)
        item->older->newer = item;
    list_append(&table->by_use, &item->link);
    table_weigh(table, item, 0);
    return item;
}

void table_touch(struct table *table, void *item)
{
    list_move_to_end(&table->by_use, item);
}

void *table_use(struct table *table, struct text key)
{
    void *item = table_find(table, key);
    if (!item)
        return table_add(table, key);
    table_touch(table, item);
    return item;
}

static void unchain(struct table *table, const struct table_item *item)
{
    if (item->older)
        item->older->newer = item->newer;
    if (item->newer)
        item->newer->older = item->older;
    else if (!item->older || !map_put(&table->by_hash, item->hash, item->older)) /* Replacing cannot fail. */
        map_remove(&table->by_hash, item->hash);
}

void table_remove(struct table *table, void *item)
{
    if (table->release)
        table->release(table, item);
    unchain(table, item);
    list_remove(&table->by_use, item);
    set_size(table, item, 0);
    free(item);
}

void table_trim(struct table *table)
{
    size_t limit_bytes = table->limit_bytes >> (table->budget ? table->budget->halvings : 0);
    for (void *item = table_first(table), *next; item && table->size_bytes > limit_bytes; item = next) {
        next = table_next(item);
        table_remove(table, item);
        if (table->evicted)
            ++*table->evicted;
    }
}

void table_release(struct table *table)
{
    for (struct link *link = table->by_use.last, *previous; link; link = previous) {
        previous = link->previous;
        table_remove(table, link);
    }
    map_release(&table->by_hash);
}

/* Items are saved in order of use. Where several have one key, each also says how many older ones there are, which
 * is its rank. A loaded item sinks in its chain below those of a higher rank. */
static void sink_to_rank(struct transfer *transfer, struct table *table, struct map *ranks, struct table_item *item,
                         size_t rank)
{
    struct table_item *above = NULL;
    for (struct table_item *peer = item; (peer = table_find_older(table, peer));)
        if ((uintptr_t)map_get(ranks, (uintptr_t)peer) > rank)
            above = peer;
    if (rank && !map_put(ranks, (uintptr_t)item, (void *)(uintptr_t)rank))
        transfer->failed = true;
    if (!above)
        return;
    unchain(table, item);
    item->older = above->older;
    item->newer = above;
    if (item->older)
        item->older->newer = item;
    above->older = item;
}

void table_transfer(struct transfer *transfer, struct table *table,
                    void (*transfer_item)(struct transfer *transfer, struct table *table, void *item))
{
    struct map ranks = {0};
    struct table_item *item = NULL;
    for (size_t left = transfer_count(transfer, table->by_use.count); left && !transfer->failed; left--) {
        struct text key = TEXT_ABSENT;
        size_t rank = 0;
        if (!transfer->loads) {
            item = item ? table_next(item) : table_first(table);
            key = item->key;
            for (const void *peer = item; (peer = table_find_older(table, peer));)
                rank++;
        }
        transfer_text(transfer, &key);
        TRANSFER(transfer, rank);
        if (transfer->loads && (item = table_add(table, key)))
            sink_to_rank(transfer, table, &ranks, item, rank);
        transfer->failed |= !item;
        if (item && transfer_item)
            transfer_item(transfer, table, item);
    }
    map_release(&ranks);
}
