/* A correlation keeps its steps quiet, since it speaks for them. That holds only while it can itself lead to an alert,
 * and never for a high or critical step that would be reported at a lower level than its own. */
#include "rules/load/choice.h"
#include "rules/logs.h"

#include "core/base/unicode.h"
#include "rules/pattern.h"

/* Each rule that starts to run joins the queue once, to have its own needs looked at. */
struct closure {
    struct catalog *catalog;
    struct rule_set *set;
    const char *file; /* of the rule or filter in hand */
    uint32_t *queue;
    size_t queued_count;
    bool *filter_seen;
    struct regex_runner *runner;
    struct buffer folded;
};

static void start_running(struct closure *closure, uint32_t index)
{
    if (!closure->set->rules[index]->runs)
        closure->queue[closure->queued_count++] = index;
    closure->set->rules[index]->runs = true;
}

static bool value_fits_mark(struct closure *closure, const struct test *test, const struct test_value *value,
                            struct text mark)
{
    if (!mark.data)
        return false;
    if (test->operation == OPERATION_REGEX)
        return regex_search(closure->runner, value->regex, mark, false) != REGEX_NO_MATCH;
    if (value->pattern_count == 0)
        return true; /* such as `exists`, whose verdict any mark can change */
    char *folded = test->cased ? NULL : buffer_reserve(&closure->folded, UTF8_SIZE_FOR_FOLD(mark.size));
    if (folded)
        mark = (struct text){folded, unicode_fold(mark, folded)};
    for (size_t i = 0; i < value->pattern_count; i++)
        if (pattern_matches(value->patterns[i], mark))
            return true;
    return false;
}

static void start_marking(struct closure *closure, struct rule *rule)
{
    rule->marks = true;
    start_running(closure, rule->index);
}

/* A test on a name that no rule has can never hold. In an exclusion that only costs noise. */
static void report_unknown_mark(struct closure *closure, const struct test_value *value, bool negated)
{
    struct suggestion nearest = suggestion_for(value->written);
    for (size_t i = 0; i < closure->set->rule_count; i++)
        suggestion_consider(&nearest, closure->set->rules[i]->name);
    struct diag diag;
    diag_at_line(&diag, STATUS_INVALID, closure->file, value->line, "no loaded rule has the name or id %.*s%s%.*s%s",
                 TEXT_ARGS(value->written), nearest.best.size ? "; did you mean " : "", TEXT_ARGS(nearest.best),
                 nearest.best.size ? "?" : "");
    catalog_fault(closure->catalog,
                  (struct rule_fault){.code = "unknown-rule", .file = closure->file, .is_excused = negated}, &diag);
}

static void meet_mark(struct closure *closure, const struct test *test, const struct test_value *value, bool negated)
{
    bool is_name = value->pattern_count == 1 && !test->cased &&
                   pattern_leading_literal(value->patterns[0]).size == value->patterns[0].size;
    struct listing *named = is_name ? catalog_find_any(closure->catalog, value->written) : NULL;
    bool fits = named != NULL;
    if (named && named->state == LISTING_LOADED)
        start_marking(closure, named->rule);
    for (size_t i = 0; !named && i < closure->set->rule_count; i++) {
        struct rule *rule = closure->set->rules[i];
        if (value_fits_mark(closure, test, value, rule->name) || value_fits_mark(closure, test, value, rule->id)) {
            start_marking(closure, rule);
            fits = true;
        }
    }
    if (is_name && !fits)
        report_unknown_mark(closure, value, negated != test->negated);
}

static void want_field(struct wanted *wanted, enum field field)
{
    wanted_add_field(wanted, field);
    if (field == FIELD_ActingProcessId)
        wanted_add_field(wanted, FIELD_ProcessId);
}

/* Keywords read every recorded field, and none of those that only lineage gives. */
static void want_recorded_fields(struct wanted *wanted)
{
    for (unsigned field = FIELD_NONE; field < FIELD_LIMIT; field++)
        if (field_derived_type(field) == DERIVED_NOT)
            wanted_add_field(wanted, field);
}

static void meet_test(void *context, const struct detection_node *node, bool negated)
{
    struct closure *closure = context;
    const struct test *test = node->test;
    if (test->field == FIELD_NONE)
        want_recorded_fields(&closure->set->wanted);
    want_field(&closure->set->wanted, test->field);
    for (size_t i = 0; test->is_fieldref && i < test->value_count; i++)
        want_field(&closure->set->wanted, test->values[i].other_field);
    if (test->field == FIELD_ProcessRules || test->field == FIELD_ParentRules || test->field == FIELD_AncestorRules ||
        test->field == FIELD_DescendantRules)
        for (size_t i = 0; i < test->value_count; i++)
            meet_mark(closure, test, &test->values[i], negated);
}

static void meet_detection(struct closure *closure, const struct rule *rule)
{
    struct wanted *wanted = &closure->set->wanted;
    const struct logsource *source = &rule->logsource;
    if (!source->kinds)
        return;
    if (source->service == SERVICE_NONE)
        wanted->kinds_only_from_logs &= ~source->kinds;
    else if (source->category.size)
        wanted->kinds_only_from_logs |= source->kinds & ~wanted->kinds;
    if (source->category.size || source->service == SERVICE_NONE)
        wanted->kinds |= source->kinds;
    if (!source->category.size)
        wanted->services |= logsource_is_every_log(source) ? UINT64_MAX : SERVICE_BIT(source->service);
    closure->file = rule->file;
    rule_add_wanted_logs(rule, &closure->set->arena, &wanted->logs);
    detection_visit_tests(rule->detection->condition, meet_test, closure);
    for (size_t i = 0; i < rule->detection->filters.count; i++) {
        const struct detection_node *node = rule->detection->filters.items[i];
        closure->file = node->filter->file;
        if (!closure->filter_seen[node->filter->index])
            detection_visit_tests(node, meet_test, closure);
        closure->filter_seen[node->filter->index] = true;
    }
}

static void meet_correlation(struct closure *closure, const struct correlation *correlation)
{
    for (size_t i = 0; i < correlation->input_count; i++) {
        const struct correlation_input *input = &correlation->inputs[i];
        start_running(closure, input->rule->index);
        for (size_t j = 0; j < correlation->group_by.count; j++)
            want_field(&closure->set->wanted, input->group_by[j]);
        for (size_t j = 0; j < correlation->value_names.count; j++)
            want_field(&closure->set->wanted, input->value_fields[j]);
    }
}

/* What the correlations that can lead to an alert say about one of their steps. */
struct spokesmen {
    bool exist, generate, refuse_to_generate;
    enum level level; /* of the highest alert that they can lead to */
};

/* It goes backwards, since a correlation comes after its steps. */
static void choose(const struct rule_choice *choice, struct rule_set *set, struct spokesmen *by_rule, bool *reports)
{
    for (size_t i = set->rule_count; i-- > 0;) {
        struct rule *rule = set->rules[i];
        const struct spokesmen *own = &by_rule[i];
        bool outranks = rule->level >= LEVEL_HIGH && rule->level > own->level && !own->refuse_to_generate;
        bool may_speak = !own->exist || own->generate || outranks || rule_choice_names(choice, rule);
        reports[i] = rule->is_chosen = may_speak && rule_choice_takes(choice, rule);
        const struct correlation *correlation = rule->is_chosen || own->exist ? rule->correlation : NULL;
        for (size_t j = 0; correlation && j < correlation->input_count; j++) {
            struct spokesmen *step = &by_rule[correlation->inputs[j].rule->index];
            step->exist = true;
            step->generate |= correlation->generate == GENERATE_TRUE;
            step->refuse_to_generate |= correlation->generate == GENERATE_FALSE;
            step->level = MAX_OF(step->level, own->level);
            step->level = rule->is_chosen ? MAX_OF(step->level, rule->level) : step->level;
        }
    }
}

static void close_over_needs(struct closure *closure, const bool *reports)
{
    for (uint32_t i = 0; i < closure->set->rule_count; i++) {
        closure->set->rules[i]->reports = reports[i];
        if (reports[i])
            start_running(closure, i);
    }
    for (size_t i = 0; i < closure->queued_count; i++) {
        const struct rule *rule = closure->set->rules[closure->queue[i]];
        if (rule->correlation)
            meet_correlation(closure, rule->correlation);
        else
            meet_detection(closure, rule);
    }
}

enum status choice_apply(struct catalog *catalog, struct diag *diag)
{
    struct rule_set *set = catalog->set;
    struct closure closure = {
        .catalog = catalog,
        .set = set,
        .queue = arena_array(&catalog->arena, set->rule_count, sizeof *closure.queue),
        .filter_seen = arena_array(&catalog->arena, set->filter_count, sizeof *closure.filter_seen),
        .runner = regex_runner_new(),
    };
    struct spokesmen *spokesmen = arena_array(&catalog->arena, set->rule_count, sizeof *spokesmen);
    bool *reports = arena_array(&catalog->arena, set->rule_count, sizeof *reports);
    bool ready = closure.queue && closure.filter_seen && closure.runner && spokesmen && reports;
    if (ready) {
        choose(&catalog->options.choice, set, spokesmen, reports);
        if (catalog->options.revise_choice)
            catalog->options.revise_choice(catalog->options.context, set, reports);
        close_over_needs(&closure, reports);
    }
    enum status status = ready && !closure.folded.failed ? STATUS_OK : diag_no_memory(diag);
    regex_runner_free(closure.runner);
    buffer_release(&closure.folded);
    return status;
}
