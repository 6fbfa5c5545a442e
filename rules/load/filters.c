/* The pairs of a rule and a filter are gathered first, and then each rule gets all of its filters at once. */
#include "rules/load/filters.h"

#include "core/base/hash.h"

#include <stdlib.h>

enum {
    /* Pairs of a rule and a filter: 1,400 filters on every public rule. Loading fails past it. */
    ATTACHMENT_LIMIT = 4000000
};

struct attachment {
    struct rule *rule;
    const struct detection_node *node;
};

struct attachments {
    struct attachment *items;
    size_t count, capacity;
};

static bool is_left_open_or_same(struct text filter, struct text rule)
{
    return filter.size == 0 || text_equals_nocase(filter, rule);
}

/* A filter on registry_event also covers a rule on registry_set. */
static bool covers(const struct logsource *filter, const struct logsource *rule)
{
    if (filter->channel.size &&
        (filter->service != rule->service ||
         (rule->service == SERVICE_UNLISTED && !text_equals_nocase(filter->channel, rule->channel))))
        return false;
    bool has_wider_category = rule->category.size && rule->kinds && !(rule->kinds & ~filter->kinds);
    return (is_left_open_or_same(filter->product, rule->product) || (filter->kinds && rule->kinds)) &&
           (is_left_open_or_same(filter->category, rule->category) || has_wider_category) &&
           is_left_open_or_same(filter->service_name, rule->service_name);
}

/* Why the filter cannot apply to the rule that it names, or NULL. */
static const char *objection_to(const struct filter *filter, const struct listing *target)
{
    if (!target || target->state == LISTING_REFUSED)
        return "no rule with that id or name is loaded";
    if (!target->rule->detection)
        return "it is a correlation; filter the rules that it listens to";
    return covers(&filter->logsource, &target->rule->logsource) ? NULL : "their log sources differ";
}

static enum status attach(struct attachments *all, struct rule *rule, const struct listing *listing,
                          const struct detection_node *node, struct diag *diag)
{
    if (all->count == ATTACHMENT_LIMIT)
        return diag_at_line(diag, STATUS_LIMIT, listing->filter->file, listing->filter->line,
                            "filters apply to rules more than %d times; narrow their log sources", ATTACHMENT_LIMIT);
    if (!ARRAY_RESERVE(all->items, all->capacity, all->count + 1))
        return diag_no_memory(diag);
    all->items[all->count++] = (struct attachment){rule, node};
    listing->filter->rule_count++;
    rule->fingerprint = hash_u64(rule->fingerprint, listing->fingerprint);
    return STATUS_OK;
}

/* A name that leads nowhere is reported, but the filter is refused only if all its names do: a pack that drops one
 * rule must not switch off an exception for the others. */
static enum status place_filter(struct catalog *catalog, const struct listing *listing, struct attachments *all,
                                struct diag *diag)
{
    struct rule_set *set = catalog->set;
    struct filter *filter = listing->filter;
    struct detection_node *node = arena_alloc(&set->arena, sizeof *node);
    if (!node || !ARRAY_RESERVE(set->filters, set->filter_capacity, set->filter_count + 1))
        return diag_no_memory(diag);
    *node = (struct detection_node){
        .kind = NODE_FILTER,
        .line = filter->line,
        .label = filter->title,
        .children = &filter->detection.root,
        .child_count = 1,
        .filter = filter,
    };
    enum status status = STATUS_OK;
    for (size_t i = 0; filter->rules.count == 0 && i < set->rule_count && status == STATUS_OK; i++)
        if (covers(&filter->logsource, &set->rules[i]->logsource))
            status = attach(all, set->rules[i], listing, node, diag);
    for (size_t i = 0; i < filter->rules.count && status == STATUS_OK; i++) {
        struct listing *target = catalog_find_any(catalog, filter->rules.items[i]);
        const char *objection = objection_to(filter, target);
        if (!objection) {
            if (target->named_by != filter) /* It can be named twice, perhaps by id and by name. */
                status = attach(all, target->rule, listing, node, diag);
            target->named_by = filter;
            continue;
        }
        struct rule_fault fault = {.file = filter->file};
        fault.is_refusal = i + 1 == filter->rules.count && filter->rule_count == 0;
        fault.is_excused = !fault.is_refusal || (target && target->is_excused);
        struct diag why_not;
        diag_at_line(&why_not, STATUS_INVALID, filter->file, filter->line, "the filter cannot apply to '%.*s': %s",
                     TEXT_ARGS(text_cut(filter->rules.items[i], 200)), objection);
        catalog_fault(catalog, fault, &why_not);
    }
    if (filter->rules.count == 0 || filter->rule_count) {
        filter->index = (uint32_t)set->filter_count;
        set->filters[set->filter_count++] = filter;
    }
    return status;
}

static int compare_attachments(const void *left, const void *right)
{
    const struct attachment *a = left, *b = right;
    if (a->rule != b->rule)
        return a->rule->index < b->rule->index ? -1 : 1;
    return (a->node->filter->index > b->node->filter->index) - (a->node->filter->index < b->node->filter->index);
}

/* Gives one rule a detection whose root is the AND of its condition and its filters. */
static bool join(struct arena *arena, const struct attachment *attachments, size_t count)
{
    struct rule *rule = attachments->rule;
    struct detection *detection = arena_alloc(arena, sizeof *detection);
    struct detection_node *root = arena_alloc(arena, sizeof *root);
    const struct detection_node **children = arena_array(arena, 1 + count, sizeof(struct detection_node *));
    if (!detection || !root || !children)
        return false;
    children[0] = rule->detection->condition;
    for (size_t i = 0; i < count; i++)
        children[1 + i] = attachments[i].node;
    *root = (struct detection_node){NODE_AND, children[0]->line, .children = children, .child_count = 1 + count};
    *detection = *rule->detection;
    detection->root = root;
    detection->filters = (struct node_list){children + 1, count};
    rule->detection = detection;
    return true;
}

enum status filters_attach(struct catalog *catalog, struct diag *diag)
{
    struct attachments all = {0};
    enum status status = STATUS_OK;
    for (const struct listing *listing = catalog->filters.first; listing && status == STATUS_OK;
         listing = listing->next)
        if (listing->state != LISTING_REPLACED)
            status = place_filter(catalog, listing, &all, diag);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_attachments);
    for (size_t first = 0, end = 0; first < all.count && status == STATUS_OK; first = end) {
        while (end < all.count && all.items[end].rule == all.items[first].rule)
            end++;
        if (!join(&catalog->set->arena, all.items + first, end - first))
            status = diag_no_memory(diag);
    }
    free(all.items);
    return status;
}
