/* A round offers one event to the correlations in the order of the rule set, where each follows its inputs, so that
 * one pass carries a hit along a whole chain. A hit that comes at a deadline starts a round of its own. */
#include "engine/correlation/correlator.h"

#include "core/base/hash.h"
#include "engine/correlation/counting.h"
#include "engine/correlation/new_value.h"
#include "engine/correlation/sequence.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define SPAN_LIMIT_TICKS (TIME_LATEST / 4) /* 2,000 years; a time and three of these cannot overflow */

/* A correlation is of the first kind that takes it. Saved state has a table for each row, in this order. */
static const struct correlation_kind *const kinds[] = {&new_value_kind, &sequence_kind, &counting_kind};

struct listening {
    size_t run, input;
    const struct listening *next;
};

struct correlator {
    struct stage stage;
    struct correlation_context context;
    struct running_correlation *runs;
    size_t run_count;
    struct map by_identity;
    struct map listeners; /* by rule index: the runs that listen to it */
    struct arena arena;

    uint64_t *waiting_inputs; /* by run: those that have matched in this round, and that it has yet to be offered */
    uint64_t *called;         /* a bit for each run that has any */
    bool is_in_round;
    struct buffer key, other_key;
};

/* A logon's GUID is not among these, since the domain controller logs it too. */
static bool belongs_to_one_host(const struct field_table *fields, enum field field)
{
    return field == FIELD_Computer || field == FIELD_OriginGuid || field == FIELD_RootGuid ||
           text_ends_with_nocase(field_table_name(fields, field), TEXT_OF("ProcessGuid"));
}

static bool spans_hosts(const struct correlation *correlation, const struct field_table *fields)
{
    for (size_t i = 0; i < correlation->group_by.count; i++) {
        size_t input = 0;
        while (input < correlation->input_count && belongs_to_one_host(fields, correlation->inputs[input].group_by[i]))
            input++;
        if (input == correlation->input_count)
            return false;
    }
    return true;
}

/* The run whose groups have keys that start as this one does; or NULL. */
static struct running_correlation *run_of_key(const struct correlator *correlator, struct text key)
{
    return map_get(&correlator->by_identity, hash_text(0, text_head(key, IDENTITY_SIZE)));
}

/* Two rules can have nothing but their title for a key, and be the same in all else. */
static bool give_identity(struct correlator *correlator, struct running_correlation *run)
{
    const struct rule *rule = run->rule;
    uint64_t identity =
        hash_text(run->kind->ignores_filters ? rule->unfiltered_fingerprint : rule->fingerprint, rule->key);
    do
        (void)snprintf(run->identity, sizeof run->identity, "%016" PRIx64, identity++);
    while (run_of_key(correlator, text_from(run->identity)));
    return map_put(&correlator->by_identity, hash_text(0, text_from(run->identity)), run);
}

static bool listen_to_inputs(struct correlator *correlator, const struct running_correlation *run)
{
    const struct correlation *correlation = run->rule->correlation;
    for (size_t i = 0; i < correlation->input_count; i++) {
        uint32_t rule = correlation->inputs[i].rule->index;
        struct listening *listening = arena_alloc(&correlator->arena, sizeof *listening);
        if (!listening)
            return false;
        *listening = (struct listening){(size_t)(run - correlator->runs), i, map_get(&correlator->listeners, rule)};
        if (!map_put(&correlator->listeners, rule, listening))
            return false;
    }
    return true;
}

/* `delays` has, for each correlation of the set, how long after an event it can take to report that. */
static bool add_run(struct correlator *correlator, const struct rule *rule, int64_t *delays, size_t first_index)
{
    const struct correlation *correlation = rule->correlation;
    struct correlation_observer *observer = correlator->context.listener.observer;
    struct running_correlation *run = &correlator->runs[correlator->run_count++];
    *run = (struct running_correlation){
        .rule = rule,
        .context = &correlator->context,
        .spans_hosts = spans_hosts(correlation, correlator->context.fields),
        .span_ticks = MIN_OF(correlation->timespan_ticks, SPAN_LIMIT_TICKS),
        .observer = observer && observer->rule == rule ? observer : NULL,
    };
    while (run->table + 1 < COUNT_OF(kinds) && !kinds[run->table]->takes(correlation))
        run->table++;
    run->kind = kinds[run->table];
    run->waits = run->kind->waits && run->kind->waits(correlation);
    for (size_t i = 0; i < correlation->input_count; i++) {
        const struct rule *input = correlation->inputs[i].rule;
        if (input->correlation)
            run->delay_ticks = MAX_OF(run->delay_ticks, delays[input->index - first_index]);
    }
    delays[rule->index - first_index] = MIN_OF(run->delay_ticks + (run->waits ? run->span_ticks : 0), SPAN_LIMIT_TICKS);
    if (!give_identity(correlator, run) || !listen_to_inputs(correlator, run))
        return false;
    if (!run->observer || run->waits || !run->kind->has_windows)
        return true;
    struct running_correlation *trial = &correlator->runs[correlator->run_count++];
    *trial = *run;
    trial->span_ticks = SPAN_LIMIT_TICKS;
    trial->is_trial = true;
    return give_identity(correlator, trial) && listen_to_inputs(correlator, trial);
}

static void pass_on(struct correlation_context *context, const struct correlation_hit *hit);

struct correlator *correlator_new(const struct rule_set *set, struct correlation_listener listener)
{
    struct correlator *correlator = calloc(1, sizeof *correlator);
    if (!correlator)
        return NULL;
    size_t first_index = rule_set_detection_count(set), most = rule_set_count(set) - first_index + 1;
    correlator->context = (struct correlation_context){
        .fields = rule_set_fields(set), .listener = listener, .unpacked = event_new(), .pass_on = pass_on};
    correlator->runs = calloc(most, sizeof *correlator->runs);
    correlator->waiting_inputs = arena_array(&correlator->arena, most, sizeof *correlator->waiting_inputs);
    correlator->called = arena_array(&correlator->arena, most / 64 + 1, sizeof *correlator->called);
    int64_t *delays = calloc(most, sizeof *delays);
    bool is_ready = correlator->context.unpacked && correlator->runs && delays && !correlator->arena.failed;
    for (size_t i = first_index; i < rule_set_count(set) && is_ready; i++)
        is_ready = !rule_set_at(set, i)->runs || add_run(correlator, rule_set_at(set, i), delays, first_index);
    free(delays);
    if (is_ready)
        return correlator;
    correlator_free(correlator);
    return NULL;
}

void correlator_free(struct correlator *correlator)
{
    if (!correlator)
        return;
    event_free(correlator->context.unpacked);
    buffer_release(&correlator->context.scratch);
    free(correlator->runs);
    map_release(&correlator->by_identity);
    map_release(&correlator->listeners);
    arena_release(&correlator->arena);
    buffer_release(&correlator->key);
    buffer_release(&correlator->other_key);
    free(correlator);
}

static enum field spell_group_key(const struct running_correlation *run, size_t input, struct event *event,
                                  struct buffer *key)
{
    const struct correlation *correlation = run->rule->correlation;
    buffer_clear(key);
    buffer_add_bytes(key, run->identity, IDENTITY_SIZE);
    return key_add_fields(key, event, correlation->inputs[input].group_by, correlation->group_by.count);
}

/* With aliases, one event can belong to different groups as a match of different inputs. */
static void offer(struct correlator *correlator, struct running_correlation *run, struct arrival arrival,
                  uint64_t inputs)
{
    struct correlation_counts *counts = &correlator->context.counts;
    struct buffer *key = &correlator->key, *other = &correlator->other_key;
    while (inputs) {
        size_t input = first_input(inputs);
        enum field missing = spell_group_key(run, input, arrival.event, key);
        arrival.key = buffer_text(key);
        arrival.inputs = INPUT_BIT(input);
        for (uint64_t rest = inputs & (inputs - 1); rest && !missing; rest &= rest - 1)
            if (!spell_group_key(run, first_input(rest), arrival.event, other) &&
                text_equals(arrival.key, buffer_text(other)))
                arrival.inputs |= INPUT_BIT(first_input(rest));
        inputs &= ~arrival.inputs;
        if (arrival.time == TIME_UNKNOWN && !run->is_trial) {
            counts->untimed++;
            if (run->observer)
                run->observer->match(run->observer, input, true);
        } else if (missing) {
            correlation_note_match(run, input, missing);
        } else if (key->failed || other->failed || arrival.event->scratch.failed) {
            counts->lost++;
        } else if (arrival.time != TIME_UNKNOWN) {
            run->kind->feed(run, &arrival);
        }
    }
}

static void note_match(struct correlator *correlator, uint32_t rule)
{
    for (const struct listening *each = map_get(&correlator->listeners, rule); each; each = each->next) {
        correlator->waiting_inputs[each->run] |= INPUT_BIT(each->input);
        correlator->called[each->run / 64] |= UINT64_C(1) << each->run % 64;
    }
}

/* A run comes after all that it listens to, so a hit calls only runs that are still ahead. */
static void run_round(struct correlator *correlator, const struct actor *actor, struct event *event,
                      struct rule_matches matches)
{
    for (size_t i = 0; i < matches.count; i++)
        note_match(correlator, matches.indexes[i]);
    struct arrival arrival = {
        .time = actor->time == TIME_UNKNOWN ? actor->host->now : actor->time, .actor = actor, .event = event};
    correlator->is_in_round = true;
    for (size_t word = 0; word * 64 < correlator->run_count; word++) {
        for (uint64_t *bits = &correlator->called[word]; *bits;) {
            size_t run = word * 64 + (size_t)__builtin_ctzll(*bits);
            *bits &= *bits - 1;
            offer(correlator, &correlator->runs[run], arrival, correlator->waiting_inputs[run]);
            correlator->waiting_inputs[run] = 0;
        }
    }
    correlator->is_in_round = false;
}

static void pass_on(struct correlation_context *context, const struct correlation_hit *hit)
{
    struct correlator *correlator = LIST_ITEM(context, struct correlator, context);
    if (correlator->is_in_round)
        note_match(correlator, hit->rule->index);
    else
        run_round(correlator, hit->actor, hit->event, (struct rule_matches){&hit->rule->index, 1});
}

/* A host's state is one table for each kind. */
static void trim(void *state)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        table_trim((struct table *)state + i);
}

void correlator_feed(struct correlator *correlator, const struct actor *actor, struct event *event,
                     struct rule_matches matches)
{
    if (!correlator->run_count || !matches.count)
        return;
    run_round(correlator, actor, event, matches);
    trim(actor->host->states[STAGE_CORRELATION]);
    trim(actor->host->hosts->shared->states[STAGE_CORRELATION]);
}

void correlator_remember(struct correlator *correlator, struct hosts *hosts, const struct seen_value *seen)
{
    struct running_correlation *run = run_of_key(correlator, seen->key);
    if (!run || !run->kind->remember)
        return;
    struct host *host = run->spans_hosts ? hosts->shared : hosts_find(hosts, seen->host);
    struct group *group = group_use(run, host, seen->key);
    if (group)
        run->kind->remember(group, seen);
    table_trim(groups_of(run, host));
}

/* No second event will confirm the time of a host's last one, so that is believed unless it is wild. */
static int64_t end_time_of(const struct host *host, const struct running_correlation *run)
{
    bool is_wild = host->last_time - host->now > MAX_OF(TICKS_PER_DAY, 2 * run->span_ticks);
    return is_wild || host->last_time == TIME_UNKNOWN ? host->now : host->last_time;
}

void correlator_finish(struct correlator *correlator, struct hosts *hosts)
{
    for (struct running_correlation *run = correlator->runs; run < correlator->runs + correlator->run_count; run++) {
        for (struct host *host = hosts->shared; host && (run->waits || run->kind->remember); host = host_next(host)) {
            for (struct group *group = table_first(groups_of(run, host)); group; group = table_next(group))
                if (group->run == run)
                    run->kind->finish(group, end_time_of(group->clock ? group->clock : host, run));
            if (run->spans_hosts)
                break;
        }
    }
}

static void due(UNUSED struct stage *stage, struct deadline *deadline)
{
    struct group *group = LIST_ITEM(deadline, struct group, deadline);
    group->run->kind->due(group, group->clock);
}

static void release_group(struct table *table, void *item)
{
    struct group *group = item;
    const struct correlation_kind *kind = kinds[table - (struct table *)group->owner->states[STAGE_CORRELATION]];
    deadline_cancel(&group->deadline);
    if (kind->release)
        kind->release(group);
}

static void init(struct stage *stage, struct host *host, void *state)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        ((struct table *)state)[i] = (struct table){
            .item_size = kinds[i]->group_size,
            .limit_bytes = CORRELATION_MEMORY_LIMIT_BYTES,
            .release = release_group,
            .evicted = &((struct correlator *)stage)->context.counts.evicted,
            .budget = &host->hosts->budget,
        };
    }
}

static void release(void *state)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        table_release((struct table *)state + i);
}

/* The run that a group of this host and table belongs to under the present rules; or NULL. */
static struct running_correlation *heir_of(const struct group *group, const struct table *table)
{
    const struct stage *stage = group->owner->hosts->stages[STAGE_CORRELATION];
    struct running_correlation *run = run_of_key((const struct correlator *)stage, group->item.key);
    return run && groups_of(run, group->owner) == table ? run : NULL;
}

static void adopt_groups(struct correlator *correlator, struct table *table)
{
    table->evicted = &correlator->context.counts.evicted;
    for (struct group *group = table_first(table), *next; group; group = next) {
        next = table_next(group);
        if (!(group->run = heir_of(group, table)))
            table_remove(table, group);
    }
}

void correlator_adopt(struct correlator *correlator, struct hosts *hosts)
{
    correlator->context.counts = ((const struct correlator *)hosts->stages[STAGE_CORRELATION])->context.counts;
    hosts->stages[STAGE_CORRELATION] = correlator_stage(correlator);
    for (struct host *host = hosts->shared; host; host = host_next(host))
        for (size_t i = 0; i < COUNT_OF(kinds); i++)
            adopt_groups(correlator, (struct table *)host->states[STAGE_CORRELATION] + i);
}

static void transfer_group(struct transfer *transfer, struct table *table, void *item)
{
    struct group *group = item;
    struct host *owner = group->owner = transfer->context;
    group->run = heir_of(group, table);
    TRANSFER_BELOW(transfer, group->owned_bytes, UINT32_MAX);
    table_weigh(table, group, group->owned_bytes);
    transfer_time(transfer, &group->alert_time);
    transfer_deadline(transfer, owner, STAGE_CORRELATION, &group->deadline);
    group->clock = group->deadline.host;
    kinds[table - (struct table *)owner->states[STAGE_CORRELATION]]->transfer(transfer, group);
}

static void transfer_state(struct stage *stage, struct transfer *transfer, struct host *host, void *state)
{
    transfer->context = host;
    size_t count = (size_t)transfer_below(transfer, COUNT_OF(kinds), COUNT_OF(kinds) + 1);
    for (size_t i = 0; i < count; i++) {
        table_transfer(transfer, (struct table *)state + i, transfer_group);
        adopt_groups((struct correlator *)stage, (struct table *)state + i);
    }
}

struct stage *correlator_stage(struct correlator *correlator)
{
    static const struct stage_methods methods = {
        .name = "correlation",
        .version = 1,
        .state_size = COUNT_OF(kinds) * sizeof(struct table),
        .init = init,
        .release = release,
        .trim = trim,
        .due = due,
        .transfer = transfer_state,
    };
    correlator->stage.methods = &methods;
    return &correlator->stage;
}

const struct rule *correlator_spanning_rule(const struct correlator *correlator, size_t *position)
{
    while (*position < correlator->run_count)
        if (correlator->runs[(*position)++].spans_hosts)
            return correlator->runs[*position - 1].rule;
    return NULL;
}

void correlator_counters(const struct correlator *correlator, struct counters *counters)
{
    const struct correlation_counts *counts = &correlator->context.counts;
    counters_add(counters, "correlation_hits", counts->hits, NULL);
    counters_add(counters, "correlation_hits_held_back", counts->held_back, NULL);
    counters_add(counters, "correlation_windows_unfinished", counts->unfinished,
                 "correlation windows met their condition so far, but the trace ended before their timespan did");
    counters_add_loss(counters, "correlation_matches_ungrouped", counts->ungrouped,
                      "matches could not be correlated, as they lack a field that the correlation needs");
    counters_set_hint(counters, counts->first_ungrouped);
    counters_add_loss(counters, "correlation_matches_untimed", counts->untimed,
                      "matches could not be correlated, as their events had no time");
    counters_add(counters, "correlation_matches_merged", counts->merged, NULL);
    counters_add_loss(counters, "correlation_matches_dropped", counts->dropped,
                      "matches left their correlation window early, as their group was full");
    counters_add_loss(counters, "correlation_groups_evicted", counts->evicted,
                      "correlation groups or known values were forgotten at the memory limit");
    counters_add_loss(counters, "correlation_memory_failures", counts->lost,
                      "correlation matches or groups were lost for lack of memory");
}
