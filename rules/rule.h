/* A compiled rule. All of it is immutable and lives as long as its rule set. */
#ifndef RULES_RULE_H
#define RULES_RULE_H

#include "core/event/event.h"

enum level {
    LEVEL_INFORMATIONAL,
    LEVEL_LOW,
    LEVEL_MEDIUM,
    LEVEL_HIGH,
    LEVEL_CRITICAL,
    LEVEL_COUNT
};

const char *level_name(enum level level);
bool level_find(struct text name, enum level *level);

struct text_list {
    const struct text *items;
    size_t count;
};

/* Whether a rule with `tag` is chosen by `wanted`, which covers its dotted children too. */
static inline bool tag_covers(struct text wanted, struct text tag)
{
    return text_starts_with_nocase(tag, wanted) && (tag.size == wanted.size || tag.data[wanted.size] == '.');
}

struct logsource {
    struct text product, category, service_name; /* as written; absent if not given */
    uint64_t kinds;                              /* 0 makes the rule inert: the log source is unknown */
    enum service service;                        /* SERVICE_NONE for any */
    struct text channel;                         /* the one channel that the rule names; absent for all of `service` */
};

static inline bool logsource_is_every_log(const struct logsource *logsource)
{
    return logsource->kinds && !logsource->category.size && logsource->service == SERVICE_NONE;
}

static inline bool logsource_covers(const struct logsource *logsource, enum event_kind kind, enum service service)
{
    return logsource->kinds & KIND_BIT(kind) && (logsource->service == SERVICE_NONE || logsource->service == service);
}

static inline bool logsource_covers_event(const struct logsource *logsource, struct event *event)
{
    if (!logsource_covers(logsource, event->kind, event->service))
        return false;
    struct event_field *channel = logsource->channel.size ? event_find_header(event, FIELD_Channel) : NULL;
    return !channel || text_equals_nocase(event_field_text(event, channel), logsource->channel);
}

enum correlation_type {
    CORRELATION_EVENT_COUNT,
    CORRELATION_VALUE_COUNT,
    CORRELATION_TEMPORAL,
    CORRELATION_TEMPORAL_ORDERED,
    CORRELATION_VALUE_SUM,
    CORRELATION_VALUE_AVG,
    CORRELATION_VALUE_PERCENTILE,
    CORRELATION_NEW_VALUE,
};

enum {
    CORRELATION_TYPE_COUNT = CORRELATION_NEW_VALUE + 1,

    /* A correlation past any of these is refused. */
    CORRELATION_INPUT_LIMIT = 64, /* so that a set of inputs is one word */
    CORRELATION_FIELD_LIMIT = 16, /* in group-by, and again in the condition */
    CORRELATION_CHAIN_LIMIT = 16, /* correlations on top of one another */
    SEQUENCE_STEP_LIMIT = 64,     /* so that a set of steps is one word */
};

#define INPUT_BIT(input) (UINT64_C(1) << (input))

/* As Sigma spells them. */
extern const char *const correlation_type_names[CORRELATION_TYPE_COUNT];

enum comparison {
    COMPARE_LT,
    COMPARE_LTE,
    COMPARE_GT,
    COMPARE_GTE,
    COMPARE_EQ,
    COMPARE_NEQ
};

bool comparison_holds(enum comparison comparison, double value, double limit);

/* One of the rules that a correlation listens to, with aliases resolved to that rule's own fields. */
struct correlation_input {
    const struct rule *rule;
    const enum field *group_by;     /* one for each of the correlation's group_by names */
    const enum field *value_fields; /* one for each of its value_names */
};

/* The boolean condition of a temporal type. Its sets are of the correlation's inputs. */
struct correlation_logic {
    struct text written;
    const struct detection_node *tree; /* its searches stand for inputs. See detection.h */
    uint64_t openers;                  /* a match of one of these opens a window */
    uint64_t negated;                  /* a match of one of these can cancel it */

    /* Only for temporal_ordered. */
    struct sequence_step {
        uint64_t inputs;    /* any one takes the step */
        uint64_t forbidden; /* from then until the next step, or after the last until the timespan is over */
    } steps[SEQUENCE_STEP_LIMIT];
    size_t step_count;
};

struct correlation {
    enum correlation_type type;
    const struct correlation_input *inputs;
    size_t input_count;
    struct text_list group_by, value_names;
    int64_t timespan_ticks;
    struct correlation_bound {
        enum comparison comparison;
        double limit;
    } bounds[2]; /* all must hold; a temporal type with none needs every input */
    size_t bound_count;
    double percentile;                     /* negative if not given */
    const struct correlation_logic *logic; /* NULL unless the condition is boolean */
    int64_t learn_ticks;                   /* for new_value */
    enum {
        GENERATE_UNSAID,
        GENERATE_TRUE,
        GENERATE_FALSE
    } generate;
};

/* Whether the quantity meets all the bounds of the condition. */
bool correlation_accepts(const struct correlation *correlation, double value);

/* A document as it was written. Only a layer of the loader that keeps sources has the text. */
struct rule_source {
    struct text yaml;
    uint32_t first_line;
};

struct rule {
    uint32_t index;  /* in the set; a correlation comes after every rule that it listens to */
    struct text key; /* what alerts call it: its id, or else its name, or else its title */
    struct text id, name, title, description, status; /* absent if not given */
    struct text_list authors, tags, false_positives, references;
    enum level level;
    const char *file;
    uint32_t line;
    struct rule_source source;

    /* Of its meaning and that of its inputs, with and without their filters, so that a reload can tell what is
     * unchanged. The values of a list are no part of either. */
    uint64_t fingerprint, unfiltered_fingerprint;

    bool is_chosen; /* the options choose it, and no correlation has silenced it */
    bool reports;   /* a match is an alert. It equals is_chosen, unless a tuning command has revised that */
    bool marks;     /* a running rule asks about it through ProcessRules or its relatives */
    bool runs;      /* it reports, marks or feeds a running correlation */

    struct logsource logsource;
    const struct detection *detection;     /* with its filters; NULL for a correlation. See detection.h */
    const struct correlation *correlation; /* NULL for a detection rule */
    const struct yaml_node *document;      /* only with rule_options.keep_documents. See yaml.h */
};

/* Whether that is its id or its name. Like other Sigma values, they ignore case. */
static inline bool rule_is_called(const struct rule *rule, struct text id_or_name)
{
    return id_or_name.size && (text_equals_nocase(rule->id, id_or_name) || text_equals_nocase(rule->name, id_or_name));
}

static inline struct text rule_short_name(const struct rule *rule)
{
    return rule->name.data ? rule->name : rule->key;
}

#endif
