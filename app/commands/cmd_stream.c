/* procwake stream: one worker of a fleet, on a Kafka topic. */
#include "app/commands/site_option.h"
#include "app/shell/console.h"
#include "app/shell/outputs.h"
#include "app/stream/loop.h"
#include "engine/host.h"

enum {
    DEFAULT_CHECKPOINT_SECONDS = 10
};

static const struct option_spec stream_options[] = {
    {"group", "NAME", "The consumer group, whose workers share the topic; the default is procwake"},
    {"from-beginning", NULL, "Where the group has no offset yet, start at the oldest record and not at the end"},
    {"drain", NULL, "Stop when all of this worker's partitions have been read to their ends"},
    {"state-topic", "TOPIC", "Where the workers keep their state; the default is procwake-state"},
    {"checkpoint", "DURATION", "Save the state and commit offsets no more often than this; the default is 10s"},
    {"memory", "MB", "The most that the state of this worker's hosts may take; the default is 4096"},
    {"metrics", "FILE", "Keep lag and counters in this file, in Prometheus's text format", OUTPUT_METRICS},
    {"stats", "FILE", "Write the counters as JSON at the end", OUTPUT_STATS},
    {0},
};

static const char *value_or(const struct arguments *arguments, const char *name, const char *usual)
{
    return arguments_flag(arguments, name) ? arguments_value(arguments, name) : usual;
}

static bool read_options(const struct arguments *arguments, struct address *address, struct worker_options *options)
{
    *options = (struct worker_options){.address = address,
                                       .group = value_or(arguments, "group", "procwake"),
                                       .state_topic = value_or(arguments, "state-topic", "procwake-state"),
                                       .from_beginning = arguments_flag(arguments, "from-beginning"),
                                       .drains = arguments_flag(arguments, "drain"),
                                       .checkpoint_ticks = DEFAULT_CHECKPOINT_SECONDS * TICKS_PER_SECOND,
                                       .metrics_path = arguments_value(arguments, "metrics")};
    uint64_t memory_mb = HOSTS_MEMORY_LIMIT_BYTES >> 20;
    if (!arguments_duration(arguments, "checkpoint", &options->checkpoint_ticks) ||
        !arguments_number(arguments, "memory", &memory_mb))
        return false;
    options->memory_limit_bytes = (size_t)memory_mb << 20;
    struct text url = text_from(arguments->operands[0]);
    struct diag diag;
    enum status status =
        text_equals_nocase(address_scheme(url), TEXT_OF("kafka"))
            ? address_parse(address, url, ADDRESS_FOR_KAFKA, NULL, &diag)
            : diag_fail(&diag, STATUS_INVALID, "stream reads kafka://BROKERS/TOPIC; for files, use scan");
    if (status == STATUS_OK && (!*options->group || !*options->state_topic))
        status = diag_fail(&diag, STATUS_INVALID, "--group and --state-topic need a name");
    if (status == STATUS_OK && arguments_choice_is(arguments, "format", "timeline"))
        status = diag_fail(
            &diag, STATUS_INVALID,
            "a timeline comes only at the end, so a worker that was killed would lose it; choose another --format");
    if (status == STATUS_OK && (memory_mb == 0 || memory_mb > SIZE_MAX >> 20))
        status = diag_fail(&diag, STATUS_INVALID, "--memory needs a number of megabytes above 0");
    if (status != STATUS_OK)
        console_error("%s", diag.message);
    return status == STATUS_OK;
}

/* A worker runs for months, so a rule that could never be judged rightly stops it from starting. */
static bool has_only_rules_for_one_host(const struct rule_set *set)
{
    struct correlator *correlator = correlator_new(set, (struct correlation_listener){0});
    bool fits = correlator != NULL;
    if (!fits)
        console_error("out of memory");
    size_t position = 0;
    for (const struct rule *rule; correlator && (rule = correlator_spanning_rule(correlator, &position));) {
        fits = false;
        console_error(
            "%s:%u: refused: the correlation '%.*s' (%.*s) spans hosts, but a worker sees only some of them; add "
            "Computer to its group-by, or leave it out with --exclude-id",
            rule->file, (unsigned)rule->line, TEXT_ARGS(rule->title),
            TEXT_ARGS(rule->name.data ? rule->name : rule->key));
    }
    correlator_free(correlator);
    return fits;
}

static enum exit_code work(const struct arguments *arguments, struct worker *worker, struct outputs *outputs,
                           struct replay *totals)
{
    worker->options.engine = totals->engine;
    worker->options.outbox = outputs->outbox;
    console_catch_interrupts();
    struct diag diag;
    bool is_done = worker_run(worker, &diag) == STATUS_OK;
    if (!is_done)
        console_error("%s", diag.message);
    worker_counters(worker, &totals->counters);
    replay_add_counters(totals);
    totals->span = worker->span;
    is_done &= outputs_finish(outputs, arguments, totals);
    enum exit_code code = console_tell_losses(&totals->counters);
    return is_done ? code : EXIT_UNUSABLE;
}

static enum exit_code run(const struct arguments *arguments)
{
    struct address address = {0};
    struct loaded_rules rules = {0};
    struct outputs outputs = {0};
    struct worker worker = {0};
    enum exit_code code =
        read_options(arguments, &address, &worker.options) ? rules_load_for_site(arguments, &rules) : EXIT_UNUSABLE;
    struct replay totals = {.paths = &address.name, .path_count = 1, .engine.rules = rules.set};
    if (code == EXIT_DONE)
        code = has_only_rules_for_one_host(rules.set) && outputs_open(&outputs, arguments, &totals)
                   ? work(arguments, &worker, &outputs, &totals)
                   : EXIT_UNUSABLE;
    worker_release(&worker);
    outputs_close(&outputs);
    loaded_rules_release(&rules);
    address_release(&address);
    return code;
}

const struct command command_stream = {
    .name = "stream",
    .order = 45,
    .operands = "kafka://BROKERS/TOPIC",
    .summary = "Run rules over a fleet's events on Kafka, as one of any number of workers",
    .details =
        "Each record is one event, as JSON or XML, and its key must be its host. Workers may be added, stopped or\n"
        "killed at any time: together they raise the alerts of one scan, each at least once. Settings for TLS and\n"
        "SASL go in a file, named after the topic as #settings-file=FILE. A worker has no end, so no timeline.\n\n"
        "  procwake stream --format json kafka://kafka1:9092,kafka2:9092/winlogbeat",
    .least_operands = 1,
    .most_operands = 1,
    .options = {rule_path_options, rule_choice_options, site_rule_options, output_options, stream_options},
    .run = run,
};
