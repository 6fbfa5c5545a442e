/* The capped table: items found by a key of any bytes, kept in order of use, and evicted by their weight in bytes.
 *
 *     struct logon { struct table_item item; int64_t time; };
 *     struct table logons = {.item_size = sizeof(struct logon), .limit_bytes = 1 << 20, .evicted = &forgotten};
 *
 *     struct logon *logon = table_add(&logons, TABLE_KEY(id));
 *     table_trim(&logons);
 *
 * Keys are compared, not only their hashes, and the hash has a seed that input cannot know. Nothing that a caller can
 * see depends on that seed. Only table_remove, table_trim and table_release free an item. */
#ifndef CORE_BASE_TABLE_H
#define CORE_BASE_TABLE_H

#include "core/base/list.h"
#include "core/base/map.h"
#include "core/base/transfer.h"

/* A total that many tables share. Its owner raises `halvings` when too much is used, which halves each one's limit. */
struct budget {
    size_t used_bytes;
    unsigned halvings;
};

/* The first member of every item. */
struct table_item {
    struct link link;
    struct table_item *older, *newer; /* its neighbours with the same hash */
    struct text key;                  /* stored behind the item */
    uint64_t hash;
    size_t size_bytes;
};

/* Set the first group of members, and zero the rest. */
struct table {
    size_t item_size;
    size_t limit_bytes;
    bool ignores_case;                                /* of ASCII letters in keys */
    void (*release)(struct table *table, void *item); /* frees what an item owns, as it leaves; may be NULL */
    uint64_t *evicted;                                /* counts what table_trim takes; may be NULL */
    struct budget *budget;                            /* may be NULL */

    struct map by_hash;
    struct list by_use; /* the longest idle first */
    size_t size_bytes;
    uint64_t seed;
};

/* The bytes of a number, or of an array of numbers, as a key. */
#define TABLE_KEY(variable) ((struct text){(const char *)&(variable), sizeof(variable)})

/* The table is then empty, and can be used again. */
void table_release(struct table *table);

/* The newest item with this key, or NULL. Finding an item does not count as using it. */
void *table_find(const struct table *table, struct text key);

/* The next older item with the same key as `item`, or NULL. */
void *table_find_older(const struct table *table, const void *item);

/* A zeroed item with a copy of the key, even if another has that key. NULL when memory is short. */
void *table_add(struct table *table, struct text key);

/* Finds the item and counts that as a use, or else adds it. NULL when memory is short. */
void *table_use(struct table *table, struct text key);

/* Makes the item the last to be evicted. */
void table_touch(struct table *table, void *item);

/* Says how much the item owns, beyond itself and its key. */
void table_weigh(struct table *table, void *item, size_t owned_bytes);

void table_remove(struct table *table, void *item);

/* Evicts the longest idle items until the rest fit the limit. */
void table_trim(struct table *table);

/* A walk from the longest idle item. To remove an item on the way, ask for the next one first. */
static inline void *table_first(const struct table *table)
{
    return table->by_use.first;
}

static inline void *table_next(const void *item)
{
    return ((const struct table_item *)item)->link.next;
}

/* Saves the table, or loads it into an empty one. The keys and both orders are dealt with here; `transfer_item` does
 * the rest of each item, and may be NULL. It must not remove any. */
void table_transfer(struct transfer *transfer, struct table *table,
                    void (*transfer_item)(struct transfer *transfer, struct table *table, void *item));

#endif
