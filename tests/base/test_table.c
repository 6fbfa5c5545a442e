/* The capped table, the heap, and saving and loading, each against a plain model under seeded random use. */
#include "core/base/hash.h"
#include "core/base/heap.h"
#include "core/base/table.h"
#include "core/event/packed.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

struct thing {
    struct table_item item;
    uint64_t number;
};

static void transfer_thing(struct transfer *transfer, UNUSED struct table *table, void *item)
{
    TRANSFER(transfer, ((struct thing *)item)->number);
}

static void evicts_the_longest_idle_by_weight(UNUSED void **state)
{
    uint64_t evicted = 0;
    struct budget budget = {0};
    struct table table = {.item_size = sizeof(struct thing),
                          .limit_bytes = 35000,
                          .ignores_case = true,
                          .evicted = &evicted,
                          .budget = &budget};
    for (const char *name = "abcAd"; *name; name++) {
        table_weigh(&table, table_use(&table, (struct text){name, 1}), 10000);
        table_trim(&table);
    }
    assert_int_equal(evicted, 1);
    assert_null(table_find(&table, TEXT_OF("b")));
    assert_int_equal(budget.used_bytes, table.size_bytes);
    budget.halvings = 1;
    table_trim(&table);
    assert_int_equal(evicted, 3);
    assert_ptr_equal(table_first(&table), table_find(&table, TEXT_OF("D")));
    table_release(&table);
    assert_int_equal(budget.used_bytes, 0);
}

/* hash_u64 mixes a word into the running hash by exclusive or, so a second word can undo a change in the first. */
static void keys_with_one_hash_stay_apart(UNUSED void **state)
{
    struct table table = {.item_size = sizeof(struct thing)};
    uint64_t first[2] = {1, 2}, second[2] = {3, 0};
    struct thing *a = table_add(&table, TABLE_KEY(first));
    uint64_t start = table.seed + sizeof first * 0x9E3779B97F4A7C15U;
    uint64_t difference = hash_u64(start, first[0]) ^ hash_u64(start, second[0]);
    second[1] = first[1] ^ (difference << 23 | difference >> 41);
    assert_null(table_find(&table, TABLE_KEY(second)));
    struct thing *b = table_add(&table, TABLE_KEY(second));
    assert_int_equal(a->item.hash, b->item.hash);
    assert_ptr_equal(table_find(&table, TABLE_KEY(first)), a);
    assert_null(table_find_older(&table, b));
    table_remove(&table, b);
    assert_ptr_equal(table_find(&table, TABLE_KEY(first)), a);
    table_release(&table);
}

static void a_loaded_table_has_both_orders(UNUSED void **state)
{
    struct table table = {.item_size = sizeof(struct thing)}, loaded = table;
    struct thing *things[200];
    for (uint64_t i = 0; i < COUNT_OF(things); i++) {
        uint64_t key = hash_u64(1, i) % 40;
        things[i] = table_add(&table, TABLE_KEY(key));
        things[i]->number = i;
        table_touch(&table, things[hash_u64(2, i) % (i + 1)]);
    }
    struct buffer bytes = {0};
    struct transfer saving = transfer_to(&bytes);
    table_transfer(&saving, &table, transfer_thing);
    for (size_t size = 0; size <= bytes.size; size += size + 50 < bytes.size ? 50 : 1) {
        struct transfer loading = transfer_from(text_head(buffer_text(&bytes), size));
        table_release(&loaded);
        table_transfer(&loading, &loaded, transfer_thing);
        assert_int_equal(loading.failed, size < bytes.size);
    }
    assert_int_equal(loaded.size_bytes, table.size_bytes);
    for (struct thing *a; (a = table_first(&table));) { /* Each removal must leave the rest in order. */
        struct thing *b = table_first(&loaded);
        const struct thing *a_older = table_find_older(&table, a), *b_older = table_find_older(&loaded, b);
        assert_int_equal(a->number, b->number);
        assert_int_equal(a_older ? a_older->number + 1 : 0, b_older ? b_older->number + 1 : 0);
        const struct thing *older = NULL;
        for (const struct thing *peer = table_first(&table); peer; peer = table_next(peer))
            if (text_equals(peer->item.key, a->item.key) && peer->number < a->number &&
                (!older || peer->number > older->number))
                older = peer;
        assert_ptr_equal(a_older, older);
        table_remove(&table, a);
        table_remove(&loaded, b);
    }
    table_release(&table);
    table_release(&loaded);
    buffer_release(&bytes);
}

static void the_heap_gives_the_least_first(UNUSED void **state)
{
    struct heap heap = {0};
    struct heap_item items[64];
    bool is_in[COUNT_OF(items)] = {0};
    for (uint64_t step = 0; step < 5000; step++) {
        size_t i = hash_u64(3, step) % COUNT_OF(items);
        items[i].time = (int64_t)(hash_u64(4, step) % 20);
        items[i].order = i;
        bool stays = !is_in[i] || step % 2;
        if (!is_in[i])
            assert_true(heap_add(&heap, &items[i]));
        else
            (stays ? heap_update : heap_remove)(&heap, &items[i]);
        is_in[i] = stays;
        const struct heap_item *least = NULL;
        for (size_t n = 0; n < COUNT_OF(items); n++)
            if (is_in[n] && (!least || items[n].time < least->time))
                least = &items[n];
        assert_ptr_equal(heap_first(&heap), least);
    }
    heap_release(&heap);
}

static void a_packed_event_comes_back_under_another_field_table(UNUSED void **state)
{
    struct field_table *fields = field_table_new();
    enum field odd = field_table_intern(fields, TEXT_OF("Odd"));
    struct event *event = event_new(), *copy = event_new();
    event_add_text(event, FIELD_Channel, TEXT_OF("Security"), FIELD_IS_HEADER);
    event_add_text(event, FIELD_Computer, TEXT_OF("PC"), FIELD_IS_HEADER);
    event_add_number(event, FIELD_EventID, VALUE_UNSIGNED, 4689, FIELD_IS_HEADER);
    event_add_number(event, FIELD_ProcessId, VALUE_HEX, 255, 0);
    event_field_set_bytes(event_add_field(event, FIELD_NONE, TEXT_OF("Odd"), 0), VALUE_UTF16, "a\0", 2);
    event_add_field(event, FIELD_NONE, TEXT_OF("Odd"), 0);
    event_classify(event);
    event->time = TIME_LATEST;
    event->origin = (struct event_origin){.file = "f", .record_id = UINT64_MAX, .line = 3, .has_record_id = true};
    struct buffer packed = {0};
    event_pack(event, NULL, &packed);
    for (size_t size = 0; size <= packed.size; size++)
        assert_int_equal(event_unpack(text_head(buffer_text(&packed), size), fields, copy), size == packed.size);
    assert_true(copy->kind == EVENT_PROCESS_TERMINATION && copy->service == SERVICE_SECURITY && copy->event_id == 4689);
    assert_true(copy->time == TIME_LATEST && copy->origin.record_id == UINT64_MAX && copy->origin.line == 3);
    assert_string_equal(copy->origin.file, "f");
    assert_true(text_equals(copy->host, TEXT_OF("PC")));
    assert_true(text_equals(event_text(copy, FIELD_ProcessId), TEXT_OF("0xff")));
    assert_true(text_equals(event_text(copy, odd), TEXT_OF("a")));
    assert_non_null(event_next_value(copy, event_find(copy, odd)));
    buffer_release(&packed);
    event_free(event);
    event_free(copy);
    field_table_free(fields);
}

static void a_field_keeps_its_number_only_under_the_same_numbering(UNUSED void **state)
{
    struct field_table *first = field_table_new(), *second = field_table_new();
    enum field odd = field_table_intern(first, TEXT_OF("Odd"));
    assert_int_equal(field_table_intern(second, TEXT_OF("Even")), odd);
    struct event *event = event_new(), *copy = event_new();
    event_field_set_bytes(event_add_field(event, odd, TEXT_OF("Odd"), 0), VALUE_UTF8, "1", 1);
    event_field_set_bytes(event_add_field(event, FIELD_NONE, TEXT_OF("Even"), 0), VALUE_UTF8, "2", 1);
    struct buffer packed = {0};
    event_pack(event, first, &packed);
    assert_true(event_unpack(buffer_text(&packed), first, copy));
    assert_true(text_equals(event_text(copy, odd), TEXT_OF("1")));
    assert_true(event_unpack(buffer_text(&packed), second, copy));
    assert_true(text_equals(event_text(copy, odd), TEXT_OF("2")));
    event->scratch.failed = true; /* an event that lost a value must not pass for whole */
    event_pack(event, first, &packed);
    assert_true(packed.failed);
    buffer_release(&packed);
    event_free(event);
    event_free(copy);
    field_table_free(first);
    field_table_free(second);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(evicts_the_longest_idle_by_weight),
        cmocka_unit_test(keys_with_one_hash_stay_apart),
        cmocka_unit_test(a_loaded_table_has_both_orders),
        cmocka_unit_test(the_heap_gives_the_least_first),
        cmocka_unit_test(a_packed_event_comes_back_under_another_field_table),
        cmocka_unit_test(a_field_keeps_its_number_only_under_the_same_numbering),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
