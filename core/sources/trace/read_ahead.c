/* Two threads pass a ring of batches between them. A batch holds packed events, which borrow nothing from their reader.
 */
#include "core/sources/trace/read_ahead.h"

#include "core/base/thread.h"
#include "core/event/packed.h"

#include <stdlib.h>

enum {
    WAIT_MS = 1000,
    AMPLE_LEAD = READ_AHEAD_BATCH_COUNT - 2, /* batches */
    CACHE_LINE_BYTES = 64,
    FETCH_AHEAD_BYTES = 2048,
    SPARE_BYTES = 32 * 1024, /* for the event that fills a batch */
};

/* It is followed by a packed event and its notes, or by a message. */
struct entry {
    enum status status;
    size_t size_bytes, notes_bytes;
    const char *file; /* which outlasts the event, as its packed name would not */
};

struct batch {
    struct buffer entries;
    uint64_t progress;
};

struct read_ahead {
    struct source source, *inner;
    const struct source_options *options;
    struct thread *thread;
    struct monitor *monitor;
    struct batch batches[READ_AHEAD_BATCH_COUNT];

    /* Under the monitor. Batches are filled and emptied in turn. */
    uint64_t filled_count, emptied_count;
    bool is_filling, is_closing;

    /* Of the thread that takes the events. */
    struct event *event;
    struct text unread; /* of the batch in hand; absent before the first */
    uint64_t progress;
};

/* `event` is used with STATUS_OK, and `diag` with a fault. */
static void add_entry(const struct source_options *options, struct buffer *entries, enum status status,
                      struct event *event, const struct diag *diag, bool prepares)
{
    ASSUME(event || status != STATUS_OK);
    struct entry entry = {.status = status, .file = status == STATUS_OK ? event->origin.file : NULL};
    size_t start = entries->size;
    buffer_add_bytes(entries, &entry, sizeof entry);
    if (status == STATUS_OK)
        event_pack(event, options->fields, entries);
    else if (status != STATUS_END)
        buffer_add_string(entries, diag->message);
    entry.size_bytes = entries->size - start - sizeof entry;
    if (status == STATUS_OK && prepares)
        options->prepare(options->prepare_context, event, entries);
    entry.notes_bytes = entries->size - start - sizeof entry - entry.size_bytes;
    if (entries->failed)
        entries->size = start;
    else
        memcpy(entries->data + start, &entry, sizeof entry);
}

static bool ends_source(enum status status)
{
    return status != STATUS_OK && status != STATUS_DAMAGED && status != STATUS_TIMEOUT;
}

/* False after the last batch. Each has room from the start for an entry that says that memory is short. This works on
 * copies, since it is slow to touch memory that lies beside what the other thread writes. */
static bool fill(struct source *inner, const struct source_options *options, struct batch *batch, bool prepares)
{
    struct buffer entries = batch->entries;
    struct event *event = NULL;
    struct diag diag = {0};
    enum status status;
    buffer_clear(&entries);
    do {
        status = source_next(inner, &event, &diag);
        add_entry(options, &entries, status, event, &diag, prepares);
        if (entries.failed) {
            entries.failed = false;
            add_entry(options, &entries, status = diag_no_memory(&diag), NULL, &diag, false);
        }
    } while (entries.size < READ_AHEAD_BATCH_BYTES && !ends_source(status));
    *batch = (struct batch){.entries = entries, .progress = source_progress(inner)};
    return !ends_source(status);
}

static uint64_t lead_of(const struct read_ahead *self)
{
    return self->filled_count - self->emptied_count;
}

/* Events are prepared only while the ring is nearly full. So the work goes to whichever thread has less, and the lead
 * is kept for stretches of input that are slow to decode. */
static void read_batches(void *context)
{
    struct read_ahead *self = context;
    const struct source_options options = *self->options;
    monitor_lock(self->monitor);
    for (bool has_more = true; has_more && !self->is_closing;) {
        if (lead_of(self) == READ_AHEAD_BATCH_COUNT) {
            monitor_wait(self->monitor, WAIT_MS);
            continue;
        }
        bool prepares = options.prepare && lead_of(self) >= AMPLE_LEAD;
        self->is_filling = true;
        monitor_unlock(self->monitor);
        has_more = fill(self->inner, &options, &self->batches[self->filled_count % READ_AHEAD_BATCH_COUNT], prepares);
        monitor_lock(self->monitor);
        self->is_filling = false;
        self->filled_count++;
        monitor_wake_all(self->monitor);
    }
    monitor_unlock(self->monitor);
}

static void take_batch(struct read_ahead *self)
{
    monitor_lock(self->monitor);
    self->emptied_count += self->unread.data != NULL;
    monitor_wake_all(self->monitor);
    while (!lead_of(self))
        monitor_wait(self->monitor, WAIT_MS);
    monitor_unlock(self->monitor);
    const struct batch *batch = &self->batches[self->emptied_count % READ_AHEAD_BATCH_COUNT];
    self->unread = buffer_text(&batch->entries);
    self->progress = batch->progress;
}

/* The bytes are in the other processor's cache, and unpacking would wait for one line of them after another. */
static void fetch_ahead(struct text unread, size_t size)
{
    for (size_t at = FETCH_AHEAD_BYTES; at < MIN_OF(FETCH_AHEAD_BYTES + size, unread.size); at += CACHE_LINE_BYTES)
        __builtin_prefetch(unread.data + at);
}

static enum status next_event(struct source *source, struct event **event, struct diag *diag)
{
    struct read_ahead *self = (struct read_ahead *)source;
    if (!self->unread.size)
        take_batch(self);
    struct entry entry;
    memcpy(&entry, self->unread.data, sizeof entry);
    struct text bytes = {self->unread.data + sizeof entry, entry.size_bytes};
    fetch_ahead(self->unread, sizeof entry + entry.size_bytes + entry.notes_bytes);
    if (!ends_source(entry.status))
        self->unread = text_skip(self->unread, sizeof entry + entry.size_bytes + entry.notes_bytes);
    if (entry.status != STATUS_OK)
        return diag_fail(diag, entry.status, "%.*s", TEXT_ARGS(bytes));
    if (!event_unpack(bytes, self->options->fields, self->event))
        return diag_fail(diag, STATUS_INVALID, "%s: an event could not be passed between threads", entry.file);
    self->event->origin.file = entry.file;
    self->event->notes = (struct text){bytes.data + bytes.size, entry.notes_bytes};
    *event = self->event;
    return STATUS_OK;
}

/* The inner source is left alone while a batch is being filled. */
static void add_counters(const struct source *source, struct counters *counters)
{
    const struct read_ahead *self = (const struct read_ahead *)source;
    monitor_lock(self->monitor);
    while (self->is_filling)
        monitor_wait(self->monitor, WAIT_MS);
    source_counters(self->inner, counters);
    monitor_unlock(self->monitor);
}

static uint64_t get_progress(const struct source *source)
{
    return ((const struct read_ahead *)source)->progress;
}

static void release(struct read_ahead *self)
{
    for (size_t i = 0; i < READ_AHEAD_BATCH_COUNT; i++)
        buffer_release(&self->batches[i].entries);
    monitor_free(self->monitor);
    event_free(self->event);
    free(self);
}

static void close_source(struct source *source)
{
    struct read_ahead *self = (struct read_ahead *)source;
    monitor_raise_flag(self->monitor, &self->is_closing);
    thread_join(self->thread);
    source_close(self->inner);
    release(self);
}

void read_ahead_wrap(struct source **source, const struct source_options *options)
{
    static const struct source_methods methods = {
        .next = next_event, .counters = add_counters, .close = close_source, .progress = get_progress};
    struct read_ahead *self = malloc(sizeof *self);
    if (!self)
        return;
    *self = (struct read_ahead){.source.methods = &methods,
                                .inner = *source,
                                .options = options,
                                .monitor = monitor_new(),
                                .event = event_new()};
    bool is_ready = self->monitor && self->event;
    for (size_t i = 0; i < READ_AHEAD_BATCH_COUNT; i++)
        is_ready = is_ready && buffer_reserve(&self->batches[i].entries, READ_AHEAD_BATCH_BYTES + SPARE_BYTES);
    if (is_ready && (self->thread = thread_start(read_batches, self)))
        *source = &self->source;
    else
        release(self);
}
