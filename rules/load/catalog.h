/* The rules and filters that have been read, found by id and name, while they wait to be linked to one another. */
#ifndef RULES_LOAD_CATALOG_H
#define RULES_LOAD_CATALOG_H

#include "core/base/map.h"
#include "rules/load/compiler.h"
#include "rules/load/options.h"

enum {
    LOADER_SIZE_LIMIT_BYTES = 512 << 20 /* of files read, and again of what they compile to; SigmaHQ's have 5 MB */
};

enum listing_state {
    LISTING_WAITING, /* it is not in the set yet */
    LISTING_VISITING,
    LISTING_LOADED,
    LISTING_REFUSED,
    LISTING_REPLACED,
};

/* What the loader knows about a rule or a filter beyond what that keeps. */
struct listing {
    struct rule *rule; /* or */
    struct filter *filter;
    struct text id, name;
    const char *file;
    uint32_t line;
    unsigned layer;
    enum listing_state state;
    bool is_excused;                  /* it was refused, but only waits for a placeholder or is for another product */
    uint64_t fingerprint;             /* of a filter */
    const struct filter *named_by;    /* the latest filter to name this rule */
    const struct yaml_node *document; /* of a correlation */
    size_t chain_depth;               /* 0 for a detection rule; for a correlation, 1 more than its deepest input */
    struct listing *replaced;         /* its namesake from an earlier layer */
    struct listing *next;             /* in the order of loading */
};

struct listings {
    struct listing *first, *last;
    struct map by_key; /* by the hash of an id or a name */
};

struct catalog {
    struct rule_options options;
    struct rule_set *set;
    struct arena arena;   /* lasts as long as the loader */
    struct arena scratch; /* lasts as long as one document */
    struct placeholders placeholders;
    struct listings rules, refused_rules, filters;
    size_t compiled_bytes;
};

void catalog_release(struct catalog *catalog);

/* By id or name; NULL if there is none. */
struct listing *listings_find(const struct listings *listings, struct text key);

/* Lists a copy of `listing`, unless its layer has that id or name already. NULL, with the reason in `compiler`. */
struct listing *catalog_list(struct catalog *catalog, struct listings *listings, struct compiler *compiler,
                             struct listing listing);

/* The rule with that id or name, even if it was refused; NULL if there is none. */
struct listing *catalog_find_any(const struct catalog *catalog, struct text key);

struct compiler catalog_compiler(struct catalog *catalog, const char *file);

/* Ends a compiler's work, and records its faults. `rule` is what has been read of the rule, or NULL. It fails only if
 * loading cannot go on. */
MUST_USE enum status catalog_settle(struct catalog *catalog, struct compiler *compiler, const struct rule *rule,
                                    struct diag *diag);

/* Reports the fault, and keeps it in the set with a copy of the message. */
void catalog_fault(struct catalog *catalog, struct rule_fault fault, const struct diag *message);

/* Puts the rule in the set, which gives it its index. */
MUST_USE enum status catalog_admit(struct catalog *catalog, struct listing *listing, struct diag *diag);

#endif
