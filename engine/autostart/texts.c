/* engine/effects says what a text changes, and the table of locations says which of that is an act. */
#include "engine/autostart/texts.h"

#include "core/event/command_line.h"
#include "engine/autostart/place.h"
#include "engine/autostart/records.h"
#include "engine/lineage/trust.h"

static struct text_reading reading_of(struct effects effects, enum witness witness)
{
    return (struct text_reading){.next = effects.first, .witness = witness, .is_cut = effects.is_cut};
}

static struct text_reading read_start(struct event *event)
{
    struct program_start start = {.image = event_text(event, FIELD_Image),
                                  .command_line = record_text(event, event_text(event, FIELD_CommandLine)),
                                  .original_name = event_text(event, FIELD_OriginalFileName),
                                  .folder = event_text(event, FIELD_CurrentDirectory)};
    struct effects effects = effects_of_start(&start, &event->scratch);
    return reading_of(effects, effects.is_shell                     ? WITNESS_SHELL
                               : event->service == SERVICE_SECURITY ? WITNESS_AUDITED_TOOL
                                                                    : WITNESS_TOOL);
}

/* A part without those before it may lie inside a function, so it counts for as little as a function alone does. */
static struct text_reading read_script_block(struct event *event)
{
    uint64_t part;
    bool is_later_part = event_u64(event, FIELD_MessageNumber, &part) && part > 1;
    struct effects effects = effects_of_script(event_text(event, FIELD_ScriptBlockText), &event->scratch);
    if (!is_later_part && !effects.is_lone_function)
        return reading_of(effects, WITNESS_SCRIPT);
    return reading_of(trust_covers_script(event_text(event, FIELD_Path)) ? (struct effects){0} : effects,
                      WITNESS_FUNCTION);
}

/* The classic log's three strings, which a reader gives as one value or as a list, or else the rendered message. */
static struct text classic_text(struct event *event)
{
    struct event_field *field = event_find_present(event, FIELD_Data);
    struct text text = field ? event_field_text(event, field) : event_text(event, FIELD_Message);
    for (size_t i = 1; i < 3 && field && (field = event_next_value(event, field)); i++)
        text = arena_printf(&event->scratch, "%.*s\n%.*s", TEXT_ARGS(text), TEXT_ARGS(event_field_text(event, field)));
    return text;
}

/* What lies between `start` and `end`, or the end of the text. */
static struct text classic_value(struct text text, struct text start, struct text end)
{
    size_t at = text_find(text, start);
    text = at == TEXT_NOT_FOUND ? TEXT_ABSENT : text_skip(text, at + start.size);
    return text_trim(text_head(text, text_find(text, end)));
}

/* The log repeats a pipeline's whole line for each command in it, and at each turn of a loop. */
static struct text_reading read_classic_pipeline(struct event *event, struct table *idle_lines)
{
    const struct text invocation = TEXT_OF("CommandInvocation(");
    struct text text = classic_text(event), line = classic_value(text, TEXT_OF("\tCommandLine="), invocation);
    if (text_ends_with(line, TEXT_OF("Details:"))) /* The rendered message has this heading. */
        line.size -= strlen("Details:");
    bool is_known = table_find(idle_lines, line);
    struct effects effects = effects_of_pipeline(text_skip(text, text_find(text, invocation)),
                                                 is_known ? TEXT_ABSENT : line, &event->scratch);
    if (!is_known && !effects.first && !effects.is_cut && !event->scratch.failed) {
        table_add(idle_lines, line); /* If that fails, the line is only read again. */
        table_trim(idle_lines);
    }
    return reading_of(effects, WITNESS_PIPELINE);
}

/* Event 400 has PowerShell's command line, without the quotes, on a host that audits no process starts. */
static struct text_reading read_classic_start(struct event *event)
{
    struct program_start start = {
        .command_line = classic_value(classic_text(event), TEXT_OF("HostApplication="), TEXT_OF("\tEngineVersion="))};
    struct text words = start.command_line;
    start.image = command_take_program(&words);
    return reading_of(effects_of_start(&start, &event->scratch), WITNESS_SHELL);
}

struct text_reading text_read(struct event *event, struct table *idle_lines)
{
    switch (event->kind) {
    case EVENT_PROCESS_CREATION:
        return read_start(event);
    case EVENT_PS_SCRIPT:
        return read_script_block(event);
    case EVENT_PS_MODULE:
        return reading_of(effects_of_pipeline(event_text(event, FIELD_Payload), TEXT_ABSENT, &event->scratch),
                          WITNESS_PIPELINE);
    case EVENT_PS_CLASSIC_SCRIPT:
        return read_classic_pipeline(event, idle_lines);
    default:
        return read_classic_start(event);
    }
}

static bool act_on_effect(const struct effect *effect, const struct autostart_table *table, struct arena *arena,
                          struct act *act)
{
    static const enum autostart_kind kinds[] = {
        [EFFECT_ON_SERVICE] = AUTOSTART_SERVICE,   [EFFECT_ON_TASK] = AUTOSTART_SCHEDULED_TASK,
        [EFFECT_ON_BITS_JOB] = AUTOSTART_BITS_JOB, [EFFECT_ON_WMI_CONSUMER] = AUTOSTART_WMI_SUBSCRIPTION,
        [EFFECT_ON_SHIM] = AUTOSTART_SHIM,         [EFFECT_ON_SERVER_MODULE] = AUTOSTART_SERVER_EXTENSION,
    };
    struct place_change change = {.path = effect->name,
                                  .type = effect->removes ? PLACE_DELETED : PLACE_WRITTEN,
                                  .data = effect->value,
                                  .is_scripted = true};
    switch (effect->target) {
    case EFFECT_ON_REGISTRY_KEY:
        change.type = PLACE_KEY_DELETED;
        return act_on_registry(&change, arena, act);
    case EFFECT_ON_REGISTRY_VALUE:
        return act_on_registry(&change, arena, act);
    case EFFECT_ON_FILE:
        change.is_in_startup = autostart_table_is_in_startup(table, effect->name) && !effect->name_is_unknown;
        act->is_remote = text_starts_with(effect->name, TEXT_OF("\\\\"));
        return act_on_file(&change, arena, act);
    default:
        act->kind = kinds[effect->target];
        act->verb = !effect->removes ? ACT_SET : act->kind == AUTOSTART_BITS_JOB ? ACT_REMOVE_IF_KNOWN : ACT_REMOVE;
        act->name = effect->target == EFFECT_ON_TASK ? act_task_name(effect->name, arena) : effect->name;
        act->command = effect->value;
        return true;
    }
}

bool text_next_act(struct text_reading *reading, const struct autostart_table *table, struct arena *arena,
                   struct act *act)
{
    for (const struct effect *effect; (effect = reading->next);) {
        reading->next = effect->next;
        *act = (struct act){.witnesses = reading->witness,
                            .name_is_unknown = effect->name_is_unknown,
                            .command_is_unknown = effect->value_is_unknown};
        if (!act_on_effect(effect, table, arena, act) || !act->name.size)
            continue;
        act->is_remote |= effect->is_remote;
        /* A script often removes what is not there, to be sure. */
        if (act->verb == ACT_REMOVE && act_is_only_in_text(act))
            act->verb = ACT_REMOVE_IF_KNOWN;
        return true;
    }
    return false;
}
