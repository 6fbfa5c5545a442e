/* Opens and finishes a scan's sinks. */
#include "app/shell/outputs.h"

#include "alerts/destinations/timeline.h"
#include "alerts/report/report.h"
#include "app/shell/console.h"
#include "app/shell/scan_figures.h"
#include "core/base/hash.h"
#include "core/base/thread.h"

#include <stdlib.h>

#define SEND_PATIENCE_TICKS (30 * TICKS_PER_SECOND)

const struct option_spec output_options[] = {
    {"format", "text|json|csv|timeline",
     "How to print alerts; the default is text. A timeline has a line each, and comes at the end"},
    {"eventlog", NULL, "Also write alerts to the Windows Event Log"},
    {"send", "URL",
     "Also send alerts to https://, splunk+https://, elastic+https://, syslog+tls://, syslog+tcp:// or kafka://. "
     "Repeatable"},
    {"send-wait", "TIME", "At the end, give up on an output that has taken nothing for this long; the default is 30s"},
    {"db", "FILE", "Also keep processes, autostart entries and alerts in this history database", OUTPUT_DATABASE},
    {"report", "FILE.html", "Also write a report to hand over: one page that opens offline", OUTPUT_REPORT},
    {0},
};

static enum status add_sink(struct outputs *outputs, struct sink *sink, struct diag *diag)
{
    if (!sink || !ARRAY_RESERVE(outputs->sinks, outputs->sink_capacity, outputs->sink_count + 1)) {
        sink_close(sink);
        return diag_no_memory(diag);
    }
    outputs->sinks[outputs->sink_count++] = sink;
    return STATUS_OK;
}

static enum status open_history(struct outputs *outputs, struct history_options options, struct history **history,
                                struct diag *diag)
{
    enum status status = history_open(&options, history, diag);
    return status == STATUS_OK ? add_sink(outputs, history_sink(*history), diag) : status;
}

static enum status open_outbox(struct outputs *outputs, const struct arguments *arguments, struct diag *diag)
{
    struct text targets[OUTBOX_DESTINATION_LIMIT] = {TEXT_INIT(DESTINATION_EVENT_LOG)};
    size_t local_count = arguments_flag(arguments, "eventlog"), count = local_count, position = 0;
    for (const char *url; (url = arguments_next_value(arguments, "send", &position));) {
        if (count - local_count == OUTBOX_SERVER_LIMIT)
            return diag_fail(diag, STATUS_LIMIT, "more than the limit of %d outputs", OUTBOX_SERVER_LIMIT);
        targets[count++] = text_from(url);
        if (destination_check_url(text_from(url), NULL, diag) != STATUS_OK)
            return STATUS_INVALID;
    }
    if (!count)
        return STATUS_OK;
    const struct outbox_options options = {
        .targets = {targets, count}, .warnings = console_reporter(), .losses = console_reporter()};
    enum status status = outbox_open(&options, &outputs->outbox, diag);
    if (status == STATUS_OK && (status = add_sink(outputs, outbox_sink(outputs->outbox), diag)) != STATUS_OK)
        outputs->outbox = NULL; /* add_sink has closed it */
    return status == STATUS_OK ? outbox_start(outputs->outbox, NULL, diag) : status;
}

/* A run that is killed, or fails, cannot say so. So the database calls it unfinished from the start until the end.
 * The note is stored as a run of its own, under a time that no event has, and a later run on the same paths clears it.
 */
static enum status note_unfinished(struct history *history, const struct replay *replay, bool is_unfinished,
                                   struct diag *diag)
{
    uint64_t paths = 0;
    for (size_t i = 0; i < replay->path_count; i++)
        paths = hash_text(paths, text_from(replay->paths[i]));
    struct counters counters = {0};
    counters_add_loss(&counters, "runs_unfinished", is_unfinished,
                      "run into this database was cut short, or is not done");
    return history_store_run(
        history, &(struct history_run){.first_time = -1 - (int64_t)(paths >> 2), .counters = &counters}, diag);
}

static enum status open_sinks(struct outputs *outputs, const struct arguments *arguments, struct replay *replay,
                              struct diag *diag)
{
    outputs->summary = summary_new();
    enum status status = add_sink(outputs, outputs->summary ? summary_sink(outputs->summary) : NULL, diag);
    const char *database = arguments_value(arguments, "db");
    if (status == STATUS_OK && database) {
        status = open_history(outputs, (struct history_options){.path = database}, &outputs->history, diag);
        replay->memory = outputs->history;
    }
    if (arguments_flag(arguments, "separate")) /* no file may learn from another */
        replay->memory = NULL;
    if (status == STATUS_OK && arguments_flag(arguments, "report")) {
        status = open_history(outputs, (struct history_options){.events_per_kind = HISTORY_EVENTS_FOR_VIEWS},
                              &outputs->report_history, diag);
        replay->needs_every_event = true;
    }
    if (status == STATUS_OK)
        status = open_outbox(outputs, arguments, diag);
    if (status == STATUS_OK && outputs->history)
        status = note_unfinished(outputs->history, replay, true, diag);
    outputs->is_timeline = arguments_choice_is(arguments, "format", "timeline");
    bool may_use_thread = !replay->has_one_thread && thread_processor_count() > 1;
    outputs->only_stream = outputs->sink_count == 1 && !outputs->is_timeline;
    if (status == STATUS_OK)
        status =
            add_sink(outputs,
                     outputs->is_timeline ? timeline_sink_new(outputs->colour)
                                          : stream_sink_new(stdout, outputs->format, outputs->colour, may_use_thread),
                     diag);
    return status;
}

bool outputs_open(struct outputs *outputs, const struct arguments *arguments, struct replay *replay)
{
    *outputs = (struct outputs){.colour = console_has_colour(stdout), .patience_ticks = SEND_PATIENCE_TICKS};
    if (!arguments_duration(arguments, "send-wait", &outputs->patience_ticks))
        return false;
    if (arguments_flag(arguments, "format"))
        alert_format_find(text_from(arguments_value(arguments, "format")), &outputs->format);
    struct diag diag;
    if (open_sinks(outputs, arguments, replay, &diag) != STATUS_OK) {
        console_error("%s", diag.message);
        return false;
    }
    replay->engine.sinks = outputs->sinks;
    replay->engine.sink_count = outputs->sink_count;
    return true;
}

void outputs_replace_printer(struct outputs *outputs, struct sink *printer, struct replay *replay)
{
    sink_close(outputs->sinks[--outputs->sink_count]);
    outputs->is_timeline = false;
    if (printer)
        outputs->sinks[outputs->sink_count++] = printer;
    replay->engine.sink_count = outputs->sink_count;
}

static void tell_undelivered(UNUSED void *context, const struct diag *diag)
{
    console_error("%s", diag->message);
}

static bool deliver_the_rest(struct outputs *outputs, struct counters *counters)
{
    if (!outputs->outbox)
        return true;
    bool is_complete = outbox_finish(outputs->outbox, outputs->patience_ticks, console_interrupted,
                                     (struct reporter){.report = tell_undelivered});
    outbox_counters(outputs->outbox, counters);
    return is_complete;
}

static enum status write_report(struct history *history, const struct arguments *arguments, const struct replay *replay,
                                struct diag *diag)
{
    struct report_sources sources = {replay->paths, replay->path_count};
    struct view *view = NULL;
    enum status status = history_keep_period(history, replay->engine.since, replay->engine.until, diag);
    if (status == STATUS_OK)
        status = view_load(history, &(struct view_filter){.extent = VIEW_WORST}, &view, diag);
    if (status == STATUS_OK)
        status = report_write(view, sources, arguments_value(arguments, "report"), diag);
    view_free(view);
    return status;
}

bool outputs_finish(struct outputs *outputs, const struct arguments *arguments, struct replay *replay)
{
    struct diag diag;
    bool is_printed =
        !outputs->is_timeline || timeline_print(outputs->sinks[outputs->sink_count - 1], stdout, &diag) == STATUS_OK;
    if (!is_printed)
        console_error("%s", diag.message);
    bool is_delivered = deliver_the_rest(outputs, &replay->counters);
    struct history_run run = {replay->span.first, replay->span.last, &replay->counters};
    enum status status = outputs->history ? history_store_run(outputs->history, &run, &diag) : STATUS_OK;
    if (status == STATUS_OK && outputs->history)
        status = note_unfinished(outputs->history, replay, false, &diag);
    if (status == STATUS_OK && outputs->report_history)
        status = history_store_run(outputs->report_history, &run, &diag);
    if (status == STATUS_OK && outputs->report_history)
        status = write_report(outputs->report_history, arguments, replay, &diag);
    if (status != STATUS_OK)
        console_error("%s", diag.message);
    const char *stats_path = arguments_value(arguments, "stats");
    bool has_stats = !stats_path || figures_write_stats(stats_path, &replay->counters);
    return status == STATUS_OK && is_printed && is_delivered && has_stats;
}

void outputs_close(struct outputs *outputs)
{
    deliver_the_rest(outputs, &(struct counters){0}); /* a run that failed still owes the alerts that it raised */
    for (size_t i = 0; i < outputs->sink_count; i++)
        sink_close(outputs->sinks[i]);
    free(outputs->sinks);
    summary_free(outputs->summary);
}
