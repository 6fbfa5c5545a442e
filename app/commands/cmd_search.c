/* procwake search: the events that fit, or counts of them. The tests on fields are a rule, and this is its sink. */
#include "alerts/format/fields_json.h"
#include "alerts/format/line.h"
#include "app/search/query.h"
#include "app/search/tally.h"
#include "app/shell/console.h"
#include "app/shell/replay.h"
#include "core/base/suggest.h"

#include <errno.h>
#include <inttypes.h>

static const struct option_spec search_options[] = {
    {"text", "WORD", "Some recorded field contains this, in any letter case. Repeatable"},
    {"where", "TEST", "'Field|modifier=value', as in a Sigma rule, on a recorded or a derived field. Repeatable"},
    {"kind", "KIND", "Only this kind or Sigma category of event, such as process_creation. Repeatable"},
    {"host", "NAME", "Only this host"},
    {"tree", "PID/GUID", "Only the events of this process and its descendants"},
    {"count-by", "FIELD,...", "Print each set of values of these fields, with its count, rarest first"},
    {"format", "text|json", "Print text, or one JSON object a line"},
    {0},
};

enum {
    UNSEEN_FIELD_LIMIT = 32
};

struct search {
    struct sink sink;
    uint64_t kinds;
    struct text host, tree;
    bool as_json;
    struct tally tally;
    enum field unseen[UNSEEN_FIELD_LIMIT]; /* of those that --where tests, the ones that no event has had so far */
    size_t unseen_count;
    struct map members; /* of the tree, by key, so that it is followed to any depth */
    struct buffer line;
    uint64_t count;
};

/* An autostart entry repeats the record that it comes from, so entries are searched only for those who ask. */
static bool names_autostart_field(const struct arguments *arguments)
{
    const struct text prefix = TEXT_OF("Autostart");
    size_t position = 0;
    for (const char *test; (test = arguments_next_value(arguments, "where", &position));)
        if (text_starts_with(text_trim(text_from(test)), prefix))
            return true;
    for (struct text rest = text_from(arguments_value(arguments, "count-by")), name; text_split(&rest, ',', &name);)
        if (text_starts_with(text_trim(name), prefix))
            return true;
    return false;
}

static bool read_kinds(const struct arguments *arguments, uint64_t *kinds)
{
    size_t position = 0;
    for (const char *value; (value = arguments_next_value(arguments, "kind", &position));) {
        for (struct text rest = text_from(value), name; text_split(&rest, ',', &name);) {
            uint64_t named = event_kinds_of_category(name);
            struct suggestion nearest = suggestion_for(name);
            for (enum event_kind kind = 0; KIND_BIT(kind) & KINDS_FOR_RULES; kind++) {
                suggestion_consider(&nearest, text_from(event_kind_name(kind)));
                named |= text_equals_nocase(name, text_from(event_kind_name(kind))) ? KIND_BIT(kind) : 0;
            }
            if (!named) {
                console_error("--kind: no event is of the kind '%.*s'; try %.*s", TEXT_ARGS(name),
                              TEXT_ARGS(nearest.best.data ? nearest.best : TEXT_OF("process_creation")));
                return false;
            }
            *kinds |= named;
        }
    }
    if (!*kinds)
        *kinds = names_autostart_field(arguments) ? UINT64_MAX : ~KINDS_OF_ENTRIES;
    return true;
}

static void list_tested_fields(struct search *search, const struct arguments *arguments,
                               const struct field_table *fields)
{
    size_t position = 0;
    for (const char *test;
         search->unseen_count < UNSEEN_FIELD_LIMIT && (test = arguments_next_value(arguments, "where", &position));) {
        enum field field = field_table_find(fields, text_trim((struct text){test, strcspn(test, "|=")}));
        search->unseen[search->unseen_count] = field;
        search->unseen_count += field != FIELD_NONE;
    }
}

static enum status take_event(struct sink *sink, struct event *event, UNUSED const struct process *process,
                              UNUSED struct diag *diag)
{
    struct search *search = (struct search *)sink;
    for (size_t i = search->unseen_count; i-- > 0;)
        if (event_find(event, search->unseen[i]))
            search->unseen[i] = search->unseen[--search->unseen_count];
    return STATUS_OK;
}

/* A misspelt name would otherwise look like a search that found nothing. */
static void warn_of_unseen(struct text name)
{
    struct suggestion nearest = suggestion_for(name);
    for (unsigned field = FIELD_NONE + 1; field < FIELD_KNOWN_COUNT; field++)
        if (!text_equals(field_name(field), name))
            suggestion_consider(&nearest, field_name(field));
    console_warning("none of the events has the field %.*s%s%.*s%s", TEXT_ARGS(name),
                    nearest.best.data ? "; did you mean " : "", TEXT_ARGS(nearest.best), nearest.best.data ? "?" : "");
}

static bool is_in_tree(const struct search *search, const struct process *process)
{
    for (size_t depth = 0; process && depth <= ANCESTRY_DEPTH_LIMIT; depth++, process = process->parent)
        if (map_get(&search->members, process->key) || process_has_id(process->pid, process->guid, search->tree))
            return true;
    return false;
}

static enum status take_process(struct sink *sink, const struct process *process, struct diag *diag)
{
    struct search *search = (struct search *)sink;
    bool is_member = search->tree.data && is_in_tree(search, process);
    return !is_member || map_put(&search->members, process->key, search) ? STATUS_OK : diag_no_memory(diag);
}

static void write_json(struct buffer *out, struct event *event)
{
    struct json_writer json = {.out = out};
    event_derive_all(event);
    json_open_object(&json, NULL);
    json_time(&json, "time", event->time);
    json_text(&json, "host", event->host);
    json_string(&json, "kind", event_kind_name(event->kind));
    fields_write_json(&json, "fields", event);
    json_close_object(&json);
    json_end_line(&json);
}

static enum status write_failure(struct diag *diag)
{
    return diag_errno(diag, "standard output", "write", errno);
}

static enum status take_match(struct sink *sink, const struct alert *match, struct diag *diag)
{
    struct search *search = (struct search *)sink;
    if (!(KIND_BIT(match->event->kind) & search->kinds) || !host_is_called(match->event->host, search->host) ||
        (search->tree.data && !is_in_tree(search, match->process)))
        return STATUS_OK;
    search->count++;
    if (search->tally.field_count)
        return tally_add(&search->tally, match->event) ? STATUS_OK : diag_no_memory(diag);
    buffer_clear(&search->line);
    if (search->as_json)
        write_json(&search->line, match->event);
    else
        line_write_event(&search->line, match);
    if (search->line.failed || match->event->scratch.failed)
        return diag_no_memory(diag);
    return fwrite(search->line.data, search->line.size, 1, stdout) == 1 ? STATUS_OK : write_failure(diag);
}

static enum status flush(UNUSED struct sink *sink, struct diag *diag)
{
    return fflush(stdout) == 0 ? STATUS_OK : write_failure(diag);
}

static enum exit_code conclude(struct search *search, const struct field_table *fields, struct counters *counters)
{
    const struct tally *tally = &search->tally;
    if (!tally_print(tally, search->as_json))
        return EXIT_UNUSABLE;
    for (size_t i = 0; i < tally->field_count && search->count; i++)
        if (!tally->was_seen[i])
            warn_of_unseen(tally->names[i]);
    for (size_t i = 0; i < search->unseen_count; i++)
        warn_of_unseen(field_table_name(fields, search->unseen[i]));
    if (search->tree.data && !search->members.count)
        console_warning("no process has the PID or GUID %.*s", TEXT_ARGS(search->tree));
    if (!search->as_json)
        console_note("%" PRIu64 " of %" PRIu64 " events fit", search->count, counters_get(counters, "events"));
    tally_counters(tally, counters);
    return console_tell_losses(counters);
}

static enum exit_code run(const struct arguments *arguments)
{
    static const struct sink_methods methods = {
        .alert = take_match, .process = take_process, .event = take_event, .flush = flush};
    struct search search = {
        .sink.methods = &methods,
        .host = text_from(arguments_value(arguments, "host")),
        .tree = text_from(arguments_value(arguments, "tree")),
        .as_json = arguments_choice_is(arguments, "format", "json"),
    };
    if (search.tree.data && arguments_flag(arguments, "no-enrich"))
        return console_error("--tree needs lineage, which --no-enrich turns off");
    struct loaded_rules rules = {.fields = field_table_new()};
    if (!rules.fields)
        return console_error("out of memory");
    enum exit_code code = EXIT_UNUSABLE;
    if (read_kinds(arguments, &search.kinds) &&
        tally_init(&search.tally, arguments_value(arguments, "count-by"), rules.fields))
        code = query_compile(arguments, search.kinds, &rules);
    list_tested_fields(&search, arguments, rules.fields);
    struct replay replay = {
        .paths = (const char *const *)arguments->operands,
        .path_count = arguments->operand_count,
        .engine = {.rules = rules.set, .sinks = &(struct sink *){&search.sink}, .sink_count = 1},
        .needs_every_event = true,
    };
    if (code != EXIT_UNUSABLE)
        code = replay_run(&replay, arguments);
    if (code != EXIT_UNUSABLE)
        code = conclude(&search, rules.fields, &replay.counters);
    tally_release(&search.tally);
    map_release(&search.members);
    buffer_release(&search.line);
    loaded_rules_release(&rules);
    return code;
}

const struct command command_search = {
    .name = "search",
    .order = 25,
    .operands = "TRACE...",
    .summary = "Find the events that fit, with their lineage fields, or count them",
    .details = "All the tests that are given must hold.\n\n"
               "  procwake search --text 203.0.113.7 logs/\n"
               "  procwake search --tree 3484 samples/intrusion.etl\n"
               "  procwake search --where 'LifetimeMs|lt=200' --where 'SinceBootMs|lt=120000' logs/\n"
               "  procwake search --kind process_creation --count-by ParentImage,Image logs/\n"
               "  procwake search --where EventID=4624 --count-by IpAddress,TargetUserName logs/",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .options = {search_options, replay_options},
    .run = run,
};
