/* The way of an act. records.c or texts.c finds it in an event. If the table has it already, that is all. If a further
 * record may say more, it waits. Then it enters the table and is announced, once. */
#include "engine/autostart/autostart.h"

#include "core/event/command_line.h"
#include "engine/autostart/announce.h"
#include "engine/autostart/launch.h"
#include "engine/autostart/records.h"
#include "engine/autostart/same_act.h"
#include "engine/autostart/texts.h"
#include "engine/autostart/waiting.h"
#include "engine/lineage/lineage.h"

#define KINDS_WITH_RECORD                                                                                              \
    (KIND_BIT(EVENT_REGISTRY_SET) | KIND_BIT(EVENT_REGISTRY_DELETE) | KIND_BIT(EVENT_FILE_EVENT) |                     \
     KIND_BIT(EVENT_FILE_RENAME) | KIND_BIT(EVENT_FILE_DELETE) | KIND_BIT(EVENT_FILE_DELETE_DETECTED) |                \
     KIND_BIT(EVENT_WMI_CONSUMER) | KIND_BIT(EVENT_WMI_BINDING))

struct host_autostarts {
    struct autostart *stage;
    struct autostart_table table;
    struct table waiting;
    struct deadline deadline; /* the earliest end of a wait */
};

static struct host_autostarts *autostarts_of(const struct host *host)
{
    return host->states[STAGE_AUTOSTART];
}

void autostart_add_wanted(struct wanted *wanted)
{
    wanted->kinds |= KINDS_WITH_RECORD | KINDS_WITH_TEXT | KINDS_DERIVED;
    wanted->services |= SERVICE_BIT(SERVICE_SYSTEM) | SERVICE_BIT(SERVICE_TASKSCHEDULER) | SERVICE_BIT(SERVICE_WMI) |
                        SERVICE_BIT(SERVICE_BITS_CLIENT);
    wanted_add_field(wanted, FIELD_Details);
}

void autostart_derive_name(const struct actor *actor, struct event *event, enum field field)
{
    const struct process *process = &actor->node->process;
    event_add_text(event, field, autostart_short_name(process->autostart.kind, process->autostart.name),
                   FIELD_IS_DERIVED);
}

static void announce(struct host_autostarts *state, const struct act *act)
{
    const struct autostart_entry *entry = autostart_table_apply(&state->table, act, act_writer(act));
    struct autostart *stage = state->stage;
    if (!entry)
        return;
    struct actor actor = actor_at(state->table.host, act->moment);
    struct autostart_change change = announce_fill(act, entry, stage->event);
    actor.node = act->actor.node;
    stage->changes++;
    stage->listener.changed(stage->listener.context, &change, stage->event, &actor);
    table_trim(&state->table.entries);
}

static void end_one_wait(struct host_autostarts *state, struct waiting_act *held)
{
    if (!autostart_table_corroborate(&state->table, &held->act, act_writer(&held->act)))
        announce(state, &held->act);
    table_remove(&state->waiting, held);
}

/* Acts on one entry are announced in their order. So those that came before `last`, or all if it is NULL, wait no more.
 */
static void end_earlier_waits(struct host_autostarts *state, const struct act *act, const struct waiting_act *last)
{
    for (struct waiting_act *held = table_first(&state->waiting), *next; held != last; held = next) {
        next = table_next(held);
        if (acts_compare_names(&held->act, act) != NAMES_DIFFER)
            end_one_wait(state, held);
    }
}

static void end_wait(struct host_autostarts *state, struct waiting_act *held)
{
    end_earlier_waits(state, &held->act, held);
    end_one_wait(state, held);
}

static void set_deadline(struct host_autostarts *state)
{
    struct host *host = state->table.host;
    int64_t earliest = INT64_MAX;
    for (const struct waiting_act *held = table_first(&state->waiting); held; held = table_next(held))
        earliest = MIN_OF(earliest, waiting_end(host, &held->act));
    if (earliest == INT64_MAX)
        deadline_cancel(&state->deadline);
    else
        host->hosts->failed |= !deadline_set(&state->deadline, host, STAGE_AUTOSTART, earliest);
}

/* Ends the waits that are over before `time`, and those of the acts of `node`, unless that is NULL. */
static void end_waits(struct host_autostarts *state, int64_t time, const struct process_node *node)
{
    for (struct waiting_act *held = table_first(&state->waiting), *next; held; held = next) {
        next = table_next(held);
        if (waiting_end(state->table.host, &held->act) < time || (node && held->act.actor.node == node))
            end_wait(state, held);
    }
    set_deadline(state);
}

static void follow_act(struct host_autostarts *state, const struct act *act)
{
    struct host *host = state->table.host;
    struct waiting_act *held = waiting_find(&state->waiting, host, act);
    if (held) {
        struct act joined = acts_join(&held->act, act);
        waiting_update(&state->waiting, host, held, &joined);
        if (!host->hosts->failed && !act_may_learn_more(&held->act))
            end_wait(state, held);
    } else if (autostart_table_corroborate(&state->table, act, act_writer(act))) {
        return;
    } else if (act_may_learn_more(act)) {
        waiting_add(&state->waiting, host, act);
        if (!host->hosts->failed && state->waiting.by_use.count > WAITING_LIMIT)
            end_wait(state, table_first(&state->waiting));
    } else {
        end_earlier_waits(state, act, NULL);
        announce(state, act);
    }
    set_deadline(state);
}

static void follow_shown_act(struct host_autostarts *state, struct act *act, const struct actor *actor,
                             const struct event *event)
{
    act->actor = *actor;
    act->moment = moment_of(event);
    act->origin = event->origin;
    if (actor->node && program_is_one_of(actor->node->process.image, autostart_traits[act->kind].brokers))
        act->actor.node = NULL;
    if (!actor->host->hosts->failed)
        follow_act(state, act);
}

/* A task that was only just made, and whose records show no command, has been run. `name` is absent if the record of
 * the run does not give it, and then there must be just one such task. */
static void learn_task_command(struct host_autostarts *state, struct text name, struct text command, int64_t time)
{
    struct waiting_act *found = NULL;
    size_t count = 0;
    for (struct waiting_act *held = table_first(&state->waiting); held; held = table_next(held)) {
        const struct act *act = &held->act;
        int64_t age = time - host_time_of(state->table.host, act->moment);
        if (act->kind == AUTOSTART_SCHEDULED_TASK && act->verb == ACT_SET && !act->command.data &&
            (name.data ? text_equals_nocase(name, act->name) : act->is_new && age < CLOCK_JITTER_TICKS)) {
            found = held;
            count++;
        }
    }
    if (count != 1 || !command.size)
        return;
    struct act act = found->act;
    act.command = command;
    act.command_is_unknown = name.data != NULL; /* The scheduler's log has the program, but not its arguments. */
    waiting_update(&state->waiting, state->table.host, found, &act);
    if (!state->table.host->hosts->failed)
        end_wait(state, found);
}

void autostart_follow(const struct actor *actor, struct event *event)
{
    struct host_autostarts *state = autostarts_of(actor->host);
    struct act act;
    if (KIND_BIT(event->kind) & KINDS_WITH_TEXT) {
        struct text_reading reading = text_read(event, &state->stage->idle_lines);
        state->stage->texts_cut += reading.is_cut;
        while (text_next_act(&reading, &state->table, &event->scratch, &act))
            follow_shown_act(state, &act, actor, event);
    } else if (event->service == SERVICE_TASKSCHEDULER && event->event_id == 200) {
        learn_task_command(state, event_text(event, FIELD_TaskName), event_text(event, FIELD_ActionName), actor->time);
    } else if (record_shows_act(event, &state->table, &act)) {
        follow_shown_act(state, &act, actor, event);
    }
}

/* The start of an entry's command shows that the entry is there, so its act need wait no longer. */
static void end_wait_at_launch(struct host_autostarts *state, const struct process *process)
{
    for (struct waiting_act *held = table_first(&state->waiting); held; held = table_next(held)) {
        const struct act *act = &held->act;
        struct launch launch = launch_of(act->kind, act->name, act->command);
        for (struct text rest = TEXT_ABSENT, target;
             act->command.size && launch_next_target(process, &rest, &target);) {
            if (process->parent && launch_fits(launch, process, target)) {
                end_wait(state, held);
                return;
            }
        }
    }
    if (launch_is_by_scheduler(process) && !autostart_table_find_launcher(&state->table, process))
        learn_task_command(state, TEXT_ABSENT, process->command_line, process->start);
}

static void tie_to_entry(struct host_autostarts *state, struct process_node *node)
{
    struct process *process = &node->process;
    if (table_first(&state->waiting))
        end_wait_at_launch(state, process);
    const struct autostart_entry *entry = autostart_table_find_launcher(&state->table, process);
    if (!entry)
        return;
    process->autostart.kind = autostart_traits[entry->kind].name;
    process->autostart.name = entry->name;
    process->autostart.writer = entry->writer;
    process->autostart.set_time = host_time_of(state->table.host, entry->written);
    node->details[DETAIL_AUTOSTART_COMMAND] = entry->command;
    process_table_keep_texts(&lineage_of(state->table.host)->processes, node);
}

/* The entry that an inventory or an earlier run tells of. False if the event names none. */
static bool read_entry(struct event *event, enum field name, struct act *act)
{
    *act = (struct act){.kind = autostart_kind_named(event_text(event, FIELD_AutostartKind)),
                        .witnesses = WITNESS_OWN_LOG,
                        .name = event_text(event, name),
                        .command = event_text(event, FIELD_AutostartCommand)};
    return act->kind < AUTOSTART_KIND_COUNT && act->name.size;
}

static void remember(struct host_autostarts *state, struct event *event)
{
    struct act act;
    if (!read_entry(event, FIELD_AutostartName, &act))
        return;
    const struct autostart_entry *known = autostart_table_find(&state->table, &act);
    act.moment.time = event_time_field(event, FIELD_AutostartTime);
    if (!known || !text_equals_nocase(known->name, act.name))
        autostart_table_enter(&state->table, &act, event_text(event, FIELD_AutostartWriter));
    table_trim(&state->table.entries);
}

bool autostart_take_found(struct host *host, struct event *event, struct autostart_change *change)
{
    struct host_autostarts *state = autostarts_of(host);
    struct act act;
    *change = (struct autostart_change){0};
    if (!read_entry(event, FIELD_AutostartLocation, &act))
        return true;
    const struct autostart_entry *known = autostart_table_find(&state->table, &act);
    struct text kind = autostart_traits[act.kind].name;
    if (known && known->command.size && act.command.size && !launch_same_command(act.kind, known->command, act.command))
        known = NULL;
    if (known && event_text(event, FIELD_AutostartAppeared).data)
        return false;
    struct text writer = arena_copy(&event->scratch, known ? known->writer : TEXT_ABSENT);
    const struct text added[] = {autostart_short_name(kind, act.name), act_technique(act.kind, act.name), writer};
    const enum field fields[] = {FIELD_AutostartName, FIELD_AutostartTechnique, FIELD_AutostartWriter};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!event_find_present(event, fields[i]))
            event_add_text(event, fields[i], added[i], FIELD_IS_DERIVED);

    /* The inventory has what no log does: a shortcut's target, and the command of a task that was made through the API.
     */
    act.moment = known ? known->written : (struct moment){0};
    act.name = known ? arena_copy(&event->scratch, known->name) : act.name;
    if (act.name.data && (!known || (act.command.size && !text_equals(known->command, act.command))))
        autostart_table_enter(&state->table, &act, writer);
    table_trim(&state->table.entries);
    if (!known)
        *change = (struct autostart_change){.found = true,
                                            .time = event_time_field(event, FIELD_AutostartTime),
                                            .host = host->name,
                                            .kind = kind,
                                            .name = act.name,
                                            .command = act.command};
    return true;
}

void autostart_prepare(const struct actor *actor, struct event *event)
{
    struct host_autostarts *state = autostarts_of(actor->host);
    if (event->kind == EVENT_AUTOSTART_REMEMBERED)
        remember(state, event);
    else if (event->kind == EVENT_PROCESS_CREATION && actor->node)
        tie_to_entry(state, actor->node);
    else if (event->kind == EVENT_PROCESS_TERMINATION && actor->node && table_first(&state->waiting))
        end_waits(state, INT64_MIN, actor->node); /* Rules on its end ask what it did. */
}

void autostart_finish(struct host *host)
{
    end_waits(autostarts_of(host), INT64_MAX, NULL);
}

void autostart_counters(const struct autostart *autostart, struct counters *counters)
{
    counters_add(counters, "autostart_changes", autostart->changes, NULL);
    counters_add_loss(counters, "autostart_entries_evicted", autostart->evicted,
                      "autostart entries were forgotten, since their table was full");
    counters_add_loss(counters, "commands_read_in_part", autostart->texts_cut,
                      "commands or scripts were too deep or too repetitive to be read whole for autostart acts");
}

static void init(struct stage *stage, struct host *host, void *memory)
{
    struct host_autostarts *state = memory;
    state->stage = (struct autostart *)stage;
    state->waiting = waiting_table(host);
    autostart_table_init(&state->table, host, &state->stage->evicted);
}

static void release(void *memory)
{
    struct host_autostarts *state = memory;
    deadline_cancel(&state->deadline);
    table_release(&state->waiting);
    autostart_table_release(&state->table);
}

static void trim(void *memory)
{
    table_trim(&((struct host_autostarts *)memory)->table.entries);
}

static void due(UNUSED struct stage *stage, struct deadline *deadline)
{
    struct host_autostarts *state = LIST_ITEM(deadline, struct host_autostarts, deadline);
    end_waits(state, state->table.host->now, NULL);
}

static void transfer_state(UNUSED struct stage *stage, struct transfer *transfer, struct host *host, void *memory)
{
    struct host_autostarts *state = memory;
    autostart_table_transfer(transfer, &state->table);
    waiting_transfer(transfer, &state->waiting, host);
    transfer_deadline(transfer, host, STAGE_AUTOSTART, &state->deadline);
}

static const struct stage_methods autostart_methods = {.name = "autostart",
                                                       .version = 1,
                                                       .state_size = sizeof(struct host_autostarts),
                                                       .init = init,
                                                       .release = release,
                                                       .trim = trim,
                                                       .due = due,
                                                       .transfer = transfer_state};

void autostart_init(struct autostart *autostart, struct autostart_listener listener, struct event *event)
{
    *autostart = (struct autostart){
        .stage.methods = &autostart_methods,
        .listener = listener,
        .event = event,
        .idle_lines = {.item_size = sizeof(struct table_item), .limit_bytes = IDLE_LINES_LIMIT_BYTES},
    };
}

void autostart_release(struct autostart *autostart)
{
    table_release(&autostart->idle_lines);
}
