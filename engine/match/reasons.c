/* Walks down through the parts of a detection whose verdicts made it hold. */
#include "engine/match/reasons.h"

struct collector {
    struct evaluator *evaluator;
    struct event *event;
    struct match_reason *reasons;
    size_t count, capacity;
};

static void add_reason(struct collector *collector, const struct test *test, const struct test_value *value,
                       struct event_field *field, bool unknown)
{
    for (size_t i = 0; i < collector->count; i++) {
        const struct match_reason *earlier = &collector->reasons[i];
        if (unknown ? earlier->unknown && text_equals(earlier->field, test->field_name)
                    : earlier->pattern.data == value->written.data)
            return;
    }
    bool has_value = field && !(field->flags & FIELD_IS_NULL);
    if (collector->count < collector->capacity)
        collector->reasons[collector->count++] =
            (struct match_reason){test->field_name, test->modifiers, value->written,
                                  has_value ? event_field_text(collector->event, field) : TEXT_ABSENT, unknown};
}

/* A negated test holds because no value does, so its first value stands for them all. */
static void add_held_test(struct collector *collector, const struct test *test)
{
    for (const struct test_value *value = test->values; value < test->values + test->value_count; value++) {
        struct event_field *witness;
        if (evaluator_value(collector->evaluator, test, value, collector->event, &witness) != VERDICT_TRUE &&
            !test->negated)
            continue;
        add_reason(collector, test, value, witness, false);
        if (!test->all || test->negated)
            return;
    }
}

/* Returns whether the node is as the match needs it. Evaluating a test is the costly part, so it is left out where the
 * match could not be without the node. Elsewhere a part adds its reasons as it goes, and they are taken back if it
 * turns out not to help. */
static bool add_held_tests(struct collector *collector, const struct detection_node *node, bool negated,
                           bool is_required)
{
    if (node->kind == NODE_NOT)
        return add_held_tests(collector, node->children[0], !negated, is_required);
    if (node->kind == NODE_TEST) {
        bool helps = is_required || evaluator_node_within(collector->evaluator, node, collector->event, negated) ==
                                        (negated ? VERDICT_FALSE : VERDICT_TRUE);
        if (helps && !negated)
            add_held_test(collector, node->test);
        return helps;
    }
    size_t count_before = collector->count;
    bool needs_all = (node->kind != NODE_OR) != negated || node->child_count == 1, any_helps = false;
    for (size_t i = 0; i < node->child_count; i++) {
        bool helps = add_held_tests(collector, node->children[i], negated, is_required && needs_all);
        if (needs_all && !helps) {
            collector->count = count_before;
            return false;
        }
        any_helps |= helps;
    }
    return any_helps;
}

static bool lacks_field(struct event *event, const struct test *test)
{
    return test->field != FIELD_NONE && test->operation != OPERATION_EXISTS && test->operation != OPERATION_NULL &&
           !event_find(event, test->field);
}

/* Whether the node could be true, or if `negated` false, had the event the fields that it lacks. Adds those fields. */
static bool add_lacking_fields(struct collector *collector, const struct detection_node *node, bool negated)
{
    if (node->kind == NODE_NOT)
        return add_lacking_fields(collector, node->children[0], !negated);
    if (node->kind == NODE_TEST) {
        if (!lacks_field(collector->event, node->test))
            return evaluator_node(collector->evaluator, node, collector->event) !=
                   (negated ? VERDICT_TRUE : VERDICT_FALSE);
        if (negated == node->test->negated)
            add_reason(collector, node->test, node->test->values, NULL, true);
        return true;
    }
    size_t count_before = collector->count;
    bool needs_all = (node->kind != NODE_OR) != negated, any_could = false;
    for (size_t i = 0; i < node->child_count; i++) {
        bool could = add_lacking_fields(collector, node->children[i], negated);
        if (needs_all && !could) {
            collector->count = count_before;
            return false;
        }
        any_could |= could;
    }
    return any_could;
}

struct lack_search {
    struct event *event;
    bool found;
};

static void note_lack(void *context, const struct detection_node *node, bool negated)
{
    struct lack_search *search = context;
    search->found |= negated != node->test->negated && lacks_field(search->event, node->test);
}

size_t reasons_collect(struct evaluator *evaluator, const struct detection_node *root, struct event *event,
                       struct match_reason *reasons, size_t capacity)
{
    struct collector collector = {evaluator, event, reasons, 0, capacity};
    add_held_tests(&collector, root, false, true);

    /* What is missing matters only where it could have made the whole false. */
    struct lack_search search = {event};
    detection_visit_tests(root, note_lack, &search);
    if (search.found)
        add_lacking_fields(&collector, root, true);
    return collector.count;
}
