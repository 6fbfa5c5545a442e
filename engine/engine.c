/* The way of one event: past the check for repeats and the wait for a twin, through lineage to the rules, and then on
 * to the events that it gives rise to. */
#include "engine/engine.h"

#include "engine/audited_acts.h"
#include "engine/autostart/autostart.h"
#include "engine/derive.h"
#include "engine/incident/incidents.h"
#include "engine/late_skew.h"
#include "engine/lineage/lineage.h"
#include "engine/marks.h"
#include "engine/outlet.h"
#include "engine/repeats.h"
#include "engine/saved_state.h"
#include "engine/twins.h"

#include <stdlib.h>

/* All that depends on the rule set, and is replaced with it. */
struct rule_state {
    const struct rule_set *set;
    struct matcher *matcher;
    struct correlator *correlator;
    uint32_t *fresh_matches; /* room for every rule */
    struct wanted wanted;
    struct alert_workings workings;
};

struct engine {
    struct engine_options options;
    struct rule_state rules;
    struct hosts *hosts;
    struct repeats repeats;
    struct twins twins;
    struct lineage lineage;
    struct stage late_skew;
    struct marks marks;
    struct autostart autostart;
    struct incidents incidents;
    bool tells_incidents; /* some sink takes them */
    bool derives_all;     /* some sink walks all of an alert's fields */
    struct outlet outlet;
    struct derivation derivation; /* of the event that is being matched */
    struct event *derived_event;
    uint64_t events, events_overflowed, matches_left_to_sysmon;
    struct counters earlier_counters; /* of the matchers of earlier rule sets */
};

static void raise_alert(struct engine *engine, struct alert *alert, const struct actor *actor)
{
    int64_t time = alert->event->time;
    if (time < engine->options.since || (engine->options.until != TIME_UNKNOWN && time >= engine->options.until))
        return;
    struct alert_workings *workings = alert->workings = &engine->rules.workings;
    workings->has_reasons = false;
    if (engine->derives_all) {
        alert_explained(alert); /* first, so that the fields that the rule reads come first */
        event_derive_all(alert->event);
    }
    if (!workings->payload_hash)
        workings->payload_hash = alert_payload_hash(alert->event);
    alert->id = alert_id_of(actor->host, alert->event, workings->payload_hash, alert->rule);
    alert->process = actor->node ? &actor->node->process : NULL;
    outlet_process(&engine->outlet, actor->node);
    struct incident_step step;
    if (engine->tells_incidents) {
        incidents_place(&engine->incidents, actor, alert, &step);
        alert->step = &step;
    }
    outlet_alert(&engine->outlet, alert);
    alert->step = NULL;
}

static void on_correlation(void *context, const struct correlation_hit *hit)
{
    struct engine *engine = context;
    alert_workings_begin_event(&engine->rules.workings); /* the hit may be of an event that has waited */
    if (hit->rule->reports)
        raise_alert(engine, &(struct alert){.rule = hit->rule, .event = hit->event, .correlation = hit}, hit->actor);
    marks_add(&engine->marks, hit->actor, hit->rule);
}

static void on_seen_value(void *context, const struct seen_value *value)
{
    outlet_seen_value(&((struct engine *)context)->outlet, value);
}

static void remember_value(struct engine *engine, struct event *event)
{
    struct seen_value value = {
        .host = event->host,
        .key = event_text(event, FIELD_Data),
        .first_time = event_time_field(event, FIELD_FirstSeenTime),
        .last_time = event_time_field(event, FIELD_LastSeenTime),
    };
    correlator_remember(engine->rules.correlator, engine->hosts, &value);
}

/* An event that is made from the Security log can lack a field that an exclusion needs. On a host whose Sysmon records
 * that kind of event, such a match is left to Sysmon's own record. */
static bool is_left_to_sysmon(struct engine *engine, struct event *event, const struct actor *actor,
                              const struct rule *rule)
{
    if (event != engine->derived_event || !(lineage_of(actor->host)->sysmon_kinds & KIND_BIT(event->kind)))
        return false;
    struct match_reason reasons[REASON_LIMIT];
    size_t count = matcher_reasons(engine->rules.matcher, rule, event, reasons, REASON_LIMIT);
    while (count && !reasons[count - 1].unknown)
        count--;
    engine->matches_left_to_sysmon += count > 0;
    return count > 0;
}

static struct rule_matches drop_repeats(struct engine *engine, struct event *event, const struct actor *actor,
                                        struct rule_matches matches)
{
    size_t count = 0;
    for (size_t i = 0; i < matches.count; i++) {
        const struct rule *rule = rule_set_at(engine->rules.set, matches.indexes[i]);
        if (!is_left_to_sysmon(engine, event, actor, rule) && !match_is_repeat(&engine->repeats, actor, event, rule))
            engine->rules.fresh_matches[count++] = matches.indexes[i];
    }
    return (struct rule_matches){engine->rules.fresh_matches, count};
}

/* Rules with this tag describe one act from several sides. */
static bool shares_one_alert(const struct rule *rule)
{
    for (size_t i = 0; i < rule->tags.count; i++)
        if (text_equals(rule->tags.items[i], TEXT_OF("procwake.one-alert")))
            return true;
    return false;
}

/* The first of the highest level among the matches that report and share one alert; NULL if there is none. */
static const struct rule *speaker_of(const struct engine *engine, struct rule_matches matches)
{
    const struct rule *speaker = NULL;
    for (size_t i = 0; i < matches.count; i++) {
        const struct rule *rule = rule_set_at(engine->rules.set, matches.indexes[i]);
        if (rule->reports && (!speaker || rule->level > speaker->level) && shares_one_alert(rule))
            speaker = rule;
    }
    return speaker;
}

static void run_rules(struct engine *engine, struct event *event, const struct actor *actor)
{
    incidents_begin_event(&engine->incidents);
    outlet_event(&engine->outlet, event, actor->node);
    alert_workings_begin_event(&engine->rules.workings);

    struct rule_matches matches = {0};
    if (KIND_BIT(event->kind) & KINDS_FOR_RULES)
        matches = matcher_run(engine->rules.matcher, event);
    if (matches.count)
        matches = drop_repeats(engine, event, actor, matches);
    const struct rule *speaker = speaker_of(engine, matches);
    for (size_t i = 0; i < matches.count; i++) {
        const struct rule *rule = rule_set_at(engine->rules.set, matches.indexes[i]);
        if (rule->reports && (rule == speaker || !speaker || !shares_one_alert(rule)))
            raise_alert(engine, &(struct alert){.rule = rule, .event = event}, actor);
    }
    correlator_feed(engine->rules.correlator, actor, event, matches);
    for (size_t i = 0; i < matches.count; i++) /* Marks come last, since they speak of earlier events. */
        marks_add(&engine->marks, actor, rule_set_at(engine->rules.set, matches.indexes[i]));
}

static void on_autostart(void *context, const struct autostart_change *change, struct event *event,
                         const struct actor *actor)
{
    struct engine *engine = context;
    outlet_process(&engine->outlet, actor->node);
    outlet_autostart(&engine->outlet, change);
    late_skew_note(actor, change);
    derivation_attach(&engine->derivation, actor, event);
    if (engine->tells_incidents)
        incidents_observe_autostart(&engine->incidents, actor, change, event);
    run_rules(engine, event, actor);
}

static void on_incident(void *context, const struct incident_step *step)
{
    outlet_incident(&((struct engine *)context)->outlet, step);
}

static void follow_audited_act(struct engine *engine, struct event *record, const struct actor *actor)
{
    enum event_kind kind = audited_act_kind(record);
    if (kind == EVENT_OTHER || !(engine->rules.wanted.kinds & KIND_BIT(kind) || outlet_takes_events(&engine->outlet)))
        return;
    audited_act_fill(record, actor->node && actor->node->process.image.data, engine->derived_event);
    derivation_attach(&engine->derivation, actor, engine->derived_event);
    run_rules(engine, engine->derived_event, actor);
    engine->hosts->failed |= engine->derived_event->scratch.failed;
}

static void dispatch_with_lineage(void *context, struct host *host, struct event *event)
{
    struct engine *engine = context;
    late_skew_apply(host, &engine->outlet); /* Either the wait for a twin or lineage can find the skew. */
    struct actor actor = lineage_observe(&engine->lineage, host, event);
    late_skew_apply(host, &engine->outlet);
    if (engine->hosts->failed)
        return;
    autostart_prepare(&actor, event);
    host_advance(host, event);
    if (actor.node && actor.node->process.image.data) /* A bare PID is not worth a line in the history. */
        outlet_process(&engine->outlet, actor.node);
    derivation_attach(&engine->derivation, &actor, event);
    bool is_start = event->kind == EVENT_PROCESS_CREATION;
    if (engine->tells_incidents && is_start)
        incidents_observe(&engine->incidents, &actor, event);
    run_rules(engine, event, &actor);
    if (engine->tells_incidents && !is_start)
        incidents_observe(&engine->incidents, &actor, event);
    follow_audited_act(engine, event, &actor);
    written_files_observe(&lineage_of(host)->files, &actor, event);
    if (engine->rules.wanted.kinds & KINDS_DERIVED)
        autostart_follow(&actor, event);
    engine->hosts->failed |= event->scratch.failed;
}

static void dispatch_as_recorded(struct engine *engine, struct host *host, struct event *event)
{
    struct actor actor = actor_at(host, moment_of(event));
    host_advance(host, event);
    run_rules(engine, event, &actor);
}

/* An inventory's entry tells of no moment and no process, so it moves no clock. */
static void dispatch_found(struct engine *engine, struct host *host, struct event *event)
{
    struct autostart_change change;
    if (!autostart_take_found(host, event, &change))
        return;
    if (change.found)
        outlet_autostart(&engine->outlet, &change);
    run_rules(engine, event, &(struct actor){.host = host, .time = host->now});
}

static void begin_call(struct engine *engine, struct diag *diag)
{
    engine->outlet.status = STATUS_OK;
    engine->outlet.diag = diag;
}

static enum status end_call(struct engine *engine, bool event_failed, struct diag *diag)
{
    bool failed = event_failed || engine->derived_event->scratch.failed || engine->hosts->failed;
    return engine->outlet.status == STATUS_OK && failed ? diag_no_memory(diag) : engine->outlet.status;
}

enum status engine_dispatch(struct engine *engine, struct event *event, struct diag *diag)
{
    begin_call(engine, diag);
    event->derive = NULL;
    hosts_trim(engine->hosts);
    if (UNLIKELY(event->kind == EVENT_VALUE_REMEMBERED)) {
        remember_value(engine, event);
        return end_call(engine, event->scratch.failed, diag);
    }
    struct host *host = hosts_find(engine->hosts, event->host);
    if (event->kind == EVENT_AUTOSTART_FOUND)
        dispatch_found(engine, host, event);
    else if (engine->options.no_enrich || host == engine->hosts->shared)
        dispatch_as_recorded(engine, host, event);
    else if (!record_is_repeat(&engine->repeats, host, event))
        twins_offer(&engine->twins, host, event);
    event->derive = NULL;
    engine->events++;
    engine->events_overflowed += event->overflowed;
    return end_call(engine, event->scratch.failed, diag);
}

static void stop_awaiting_records(struct engine *engine)
{
    for (struct host *host = engine->hosts->shared; host; host = host_next(host)) {
        twins_flush(&engine->twins, host);
        autostart_finish(host);
    }
}

void engine_limit_memory(struct engine *engine, size_t limit_bytes)
{
    engine->hosts->limit_bytes = limit_bytes;
}

size_t engine_memory_bytes(const struct engine *engine)
{
    return engine->hosts->budget.used_bytes;
}

enum status engine_idle(struct engine *engine, struct diag *diag)
{
    begin_call(engine, diag);
    stop_awaiting_records(engine);
    return end_call(engine, false, diag);
}

enum status engine_save(struct engine *engine, struct text host, struct buffer *out, struct diag *diag)
{
    return saved_state_write(engine->hosts, host, out, diag);
}

enum status engine_load(struct engine *engine, struct text bytes, struct diag *diag)
{
    return saved_state_read(engine->hosts, bytes, diag);
}

enum status engine_finish(struct engine *engine, struct diag *diag)
{
    begin_call(engine, diag);
    stop_awaiting_records(engine);
    correlator_finish(engine->rules.correlator, engine->hosts);
    return end_call(engine, false, diag);
}

static void rule_state_release(struct rule_state *state)
{
    alert_workings_release(&state->workings);
    matcher_free(state->matcher);
    correlator_free(state->correlator);
    free(state->fresh_matches);
}

static bool rule_state_build(struct rule_state *state, struct engine *engine, const struct rule_set *set)
{
    *state = (struct rule_state){
        .set = set,
        .matcher = matcher_new(set),
        .correlator = correlator_new(set,
                                     (struct correlation_listener){
                                         .hit = on_correlation,
                                         .seen = on_seen_value,
                                         .context = engine,
                                         .observer = engine->options.observer,
                                     }),
        .fresh_matches = calloc(rule_set_count(set) + 1, sizeof *state->fresh_matches),
    };
    state->workings = (struct alert_workings){.matcher = state->matcher, .pack = rule_set_pack(set)};
    engine_wanted(set, engine_keeps_history(&engine->options), &state->wanted);
    return state->matcher && state->correlator && state->fresh_matches;
}

void engine_wanted(const struct rule_set *rules, bool with_history, struct wanted *wanted)
{
    *wanted = *rule_set_wanted(rules);
    wanted->kinds |= KIND_BIT(EVENT_PROCESS_CREATION) | KIND_BIT(EVENT_PROCESS_TERMINATION) | ~KINDS_FOR_RULES;
    wanted->services |= SERVICE_BIT(SERVICE_SECURITY); /* for boots and logons */
    wanted_add_field(wanted, FIELD_User);
    derive_add_wanted(wanted);
    if (with_history) /* for the addresses of incidents, and the ways from one process or host to another */
        wanted->kinds |= KIND_BIT(EVENT_NETWORK_CONNECTION) | KIND_BIT(EVENT_CREATE_REMOTE_THREAD);
    if (with_history || wanted->kinds & KINDS_DERIVED)
        autostart_add_wanted(wanted);
}

bool engine_can_derive(enum event_kind kind, enum field field)
{
    return derive_applies(kind, field);
}

bool engine_keeps_history(const struct engine_options *options)
{
    for (size_t i = 0; i < options->sink_count; i++)
        if (options->sinks[i]->methods->process || options->sinks[i]->methods->autostart ||
            options->sinks[i]->methods->incident)
            return true;
    return false;
}

struct engine *engine_new(const struct engine_options *options)
{
    struct engine *engine = calloc(1, sizeof *engine);
    if (!engine)
        return NULL;
    engine->options = *options;
    engine->outlet.sinks = options->sinks;
    engine->outlet.sink_count = options->sink_count;
    engine->derived_event = event_new();
    engine->repeats.stage.methods = &repeats_methods;
    engine->twins = (struct twins){.stage.methods = &twins_methods,
                                   .dispatch = dispatch_with_lineage,
                                   .context = engine,
                                   .fields = rule_set_fields(options->rules),
                                   .event = event_new()};
    engine->lineage.stage.methods = &lineage_methods;
    engine->late_skew.methods = &late_skew_methods;
    engine->marks.stage.methods = &marks_methods;
    engine->incidents.stage.methods = &incidents_methods;
    engine->incidents.tell = on_incident;
    engine->incidents.context = engine;
    for (size_t i = 0; i < options->sink_count; i++) {
        engine->tells_incidents |= options->sinks[i]->methods->incident != NULL;
        engine->derives_all |= !options->sinks[i]->asks_for_fields;
    }
    autostart_init(&engine->autostart, (struct autostart_listener){on_autostart, engine}, engine->derived_event);
    if (rule_state_build(&engine->rules, engine, options->rules) && engine->derived_event && engine->twins.event)
        engine->hosts = hosts_new((struct stage *[STAGE_COUNT]){
            [STAGE_REPEATS] = &engine->repeats.stage,
            [STAGE_TWINS] = &engine->twins.stage,
            [STAGE_LINEAGE] = &engine->lineage.stage,
            [STAGE_INCIDENTS] = &engine->incidents.stage,
            [STAGE_LATE_SKEW] = &engine->late_skew,
            [STAGE_MARKS] = &engine->marks.stage,
            [STAGE_AUTOSTART] = &engine->autostart.stage,
            [STAGE_CORRELATION] = correlator_stage(engine->rules.correlator),
        });
    if (!engine->hosts) {
        engine_free(engine);
        return NULL;
    }
    if (options->costs)
        matcher_profile(engine->rules.matcher, options->costs, options->clock);
    return engine;
}

void engine_free(struct engine *engine)
{
    if (!engine)
        return;
    hosts_free(engine->hosts);
    autostart_release(&engine->autostart);
    rule_state_release(&engine->rules);
    event_free(engine->derived_event);
    event_free(engine->twins.event);
    buffer_release(&engine->twins.packed);
    free(engine);
}

enum status engine_use_rules(struct engine *engine, const struct rule_set *rules, struct diag *diag)
{
    struct rule_state state;
    if (!rule_state_build(&state, engine, rules)) {
        rule_state_release(&state);
        return diag_no_memory(diag);
    }
    correlator_adopt(state.correlator, engine->hosts);
    matcher_counters(engine->rules.matcher, &engine->earlier_counters);
    rule_state_release(&engine->rules);
    engine->rules = state;
    engine->twins.fields = rule_set_fields(rules);
    return STATUS_OK;
}

void engine_counters(const struct engine *engine, struct counters *counters)
{
    counters_add(counters, "events", engine->events, NULL);
    counters_add(counters, "alerts", engine->outlet.alerts, NULL);
    counters_add_loss(counters, "events_with_too_many_fields", engine->events_overflowed,
                      "events had more fields than the limit, and were matched without the rest");
    counters_add_loss(counters, "marks_dropped", engine->marks.dropped, "marks did not fit on their process");
    counters_add(counters, "matches_left_to_sysmon", engine->matches_left_to_sysmon, NULL);
    repeats_counters(&engine->repeats, counters);
    lineage_counters(&engine->lineage, counters);
    incidents_counters(&engine->incidents, counters);
    hosts_counters(engine->hosts, counters);
    autostart_counters(&engine->autostart, counters);
    counters_merge(counters, &engine->earlier_counters);
    matcher_counters(engine->rules.matcher, counters);
    correlator_counters(engine->rules.correlator, counters);
}
