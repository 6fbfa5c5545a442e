/* The threads that read ahead and write behind give what one thread would. */
#include "core/base/fs.h"
#include "core/base/thread.h"
#include "core/io/write_behind.h"
#include "core/sources/trace/read_ahead.h"

#include <errno.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum {
    RECORD_COUNT = 5000,
    DAMAGE_EVERY = 97,
    HUGE_EVERY = 1000,
};

/* Its records are numbered. Some are damaged, some are larger than a batch, and after the last it fails. */
struct numbers {
    struct source source;
    struct event *event;
    uint64_t count, prepared_count;
    bool is_closed;
};

static struct text payload_of(uint64_t number)
{
    static const char zeros[3 * READ_AHEAD_BATCH_BYTES];
    return (struct text){zeros, number % HUGE_EVERY ? (size_t)number : sizeof zeros};
}

static enum status next_number(struct source *source, struct event **event, struct diag *diag)
{
    struct numbers *numbers = (struct numbers *)source;
    uint64_t number = ++numbers->count;
    if (number > RECORD_COUNT || number % DAMAGE_EVERY == 0)
        return diag_fail(diag, number > RECORD_COUNT ? STATUS_IO : STATUS_DAMAGED, "%" PRIu64, number);
    event_reset(*event = numbers->event);
    (*event)->origin = (struct event_origin){.file = "numbers", .line = number};
    event_add_number(*event, FIELD_Count, VALUE_HEX, number, 0);
    event_add_text(*event, FIELD_Data, payload_of(number), 0);
    return STATUS_OK;
}

static void count_numbers(const struct source *source, struct counters *counters)
{
    counters_add(counters, "prepared", ((const struct numbers *)source)->prepared_count, NULL);
}

static void close_numbers(struct source *source)
{
    ((struct numbers *)source)->is_closed = true;
}

static void note_count(void *context, struct event *event, struct buffer *notes)
{
    ((struct numbers *)context)->prepared_count++;
    buffer_add(notes, event_text(event, FIELD_Count));
}

/* Gives whether the event came with notes. */
static bool expect_record(struct source *source, uint64_t number)
{
    struct event *event;
    struct diag diag;
    uint64_t told;
    enum status status = source_next(source, &event, &diag);
    if (number > RECORD_COUNT || number % DAMAGE_EVERY == 0) {
        assert_int_equal(status, number > RECORD_COUNT ? STATUS_IO : STATUS_DAMAGED);
        assert_true(text_to_u64(text_from(diag.message), &told) && told == number);
        return false;
    }
    assert_int_equal(status, STATUS_OK);
    assert_string_equal(event->origin.file, "numbers");
    assert_int_equal(event->origin.line, number);
    assert_int_equal(event_find(event, FIELD_Count)->type, VALUE_HEX); /* though preparing has rendered it */
    assert_true(event_u64(event, FIELD_Count, &told) && told == number);
    assert_true(text_equals(event_text(event, FIELD_Data), payload_of(number)));
    assert_true(!event->notes.size || text_equals(event->notes, event_text(event, FIELD_Count)));
    return event->notes.size > 0;
}

static uint64_t prepared_count(const struct source *source)
{
    struct counters counters = {0};
    source_counters(source, &counters);
    return counters_get(&counters, "prepared");
}

/* Takes that many records and closes the source. Gives how many had notes. */
static size_t take_records(uint64_t count)
{
    static const struct source_methods methods = {next_number, count_numbers, close_numbers};
    struct field_table *fields = field_table_new();
    struct numbers numbers = {.source.methods = &methods, .event = event_new()};
    const struct source_options options = {.fields = fields, .prepare = note_count, .prepare_context = &numbers};
    struct source *source = &numbers.source;
    read_ahead_wrap(&source, &options);
    assert_ptr_not_equal(source, &numbers.source);
    while (!prepared_count(source)) /* until the reader is far enough ahead */
        thread_sleep_ms(1);
    size_t noted_count = 0;
    for (uint64_t number = 1; number <= count; number++)
        noted_count += expect_record(source, MIN_OF(number, RECORD_COUNT + 1));
    source_close(source);
    assert_true(numbers.is_closed);
    event_free(numbers.event);
    field_table_free(fields);
    return noted_count;
}

static void events_damage_and_failure_come_in_their_order(UNUSED void **state)
{
    assert_true(take_records(RECORD_COUNT + 2) > 0);
}

static void a_reader_can_be_closed_while_it_is_ahead(UNUSED void **state)
{
    assert_int_equal(take_records(1), 0);
}

static void buffers_are_written_in_their_order(UNUSED void **state)
{
    FILE *file = fs_open_temporary();
    struct write_behind *writer = write_behind_new(file);
    struct buffer bytes = {0};
    for (uint32_t number = 0; number < RECORD_COUNT; number++) {
        buffer_add_bytes(&bytes, &number, sizeof number);
        assert_true(write_behind_add(writer, &bytes));
        assert_int_equal(bytes.size, 0);
    }
    write_behind_free(writer);
    rewind(file);
    uint32_t count = 0;
    for (uint32_t number; fread(&number, sizeof number, 1, file) == 1; count++)
        assert_int_equal(number, count);
    assert_int_equal(count, RECORD_COUNT);
    (void)fclose(file);
    buffer_release(&bytes);
}

static void a_failed_write_is_told_from_then_on(UNUSED void **state)
{
    FILE *file = fs_open("/dev/full", "r+b");
    if (!file)
        skip();
    struct write_behind *writer = write_behind_new(file);
    struct buffer bytes = {0};
    buffer_add(&bytes, payload_of(HUGE_EVERY));
    assert_true(write_behind_add(writer, &bytes));
    assert_false(write_behind_wait(writer));
    assert_int_equal(errno, ENOSPC);
    buffer_add_char(&bytes, 'a');
    assert_false(write_behind_add(writer, &bytes));
    write_behind_free(writer);
    (void)fclose(file);
    buffer_release(&bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_damage_and_failure_come_in_their_order),
        cmocka_unit_test(a_reader_can_be_closed_while_it_is_ahead),
        cmocka_unit_test(buffers_are_written_in_their_order),
        cmocka_unit_test(a_failed_write_is_told_from_then_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
