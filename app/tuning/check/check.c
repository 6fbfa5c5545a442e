/* procwake rules check: mistakes, and the rules that can never fire live or on a trace. */
#include "app/shell/console.h"
#include "app/shell/rule_options.h"
#include "app/tuning/alert_list.h"
#include "app/tuning/check/can_fire.h"
#include "app/tuning/check/findings.h"
#include "app/tuning/commands.h"
#include "rules/logs.h"

#include <stdlib.h>

enum {
    SHOWN_PER_WANT = 3 /* in text, without --verbose */
};

/* A rule that can never fire. */
struct stranded {
    const struct rule *rule;
    struct text want;  /* terminated */
    size_t peer_count; /* of the rules that want the same, itself included */
};

struct check {
    const struct arguments *arguments;
    const char *against;
    struct loaded_rules rules;
    struct check_findings findings;
    struct stranded *stranded; /* in the findings' arena; the most common want first */
    size_t stranded_count;
    const struct log_policy **policies; /* by the rule's index: what it needs beyond a new Windows to fire live */
    struct policy_needs needs;
};

static int by_want(const void *left, const void *right)
{
    const struct stranded *a = left, *b = right;
    if (a->peer_count != b->peer_count)
        return a->peer_count > b->peer_count ? -1 : 1;
    int wants = strcmp(a->want.data, b->want.data);
    return wants ? wants : (a->rule->index > b->rule->index) - (a->rule->index < b->rule->index);
}

static void rank_wants(struct stranded *all, size_t count)
{
    qsort(all, count, sizeof *all, by_want);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_equals(all[end].want, all[first].want))
            end++;
        for (size_t i = first; i < end; i++)
            all[i].peer_count = end - first;
    }
    qsort(all, count, sizeof *all, by_want);
}

static bool is_against_live(const struct check *check)
{
    return check->against && strcmp(check->against, "live") == 0;
}

static void note_policy(struct check *check, const struct rule *rule)
{
    const struct log_policy *policy = rule_policy(rule);
    if (!policy || policy->is_default)
        return;
    check->policies[rule->index] = policy;
    policy_needs_add(&check->needs, policy);
}

static enum exit_code find_stranded(struct check *check)
{
    const struct rule_set *set = check->rules.set;
    struct arena *arena = &check->findings.arena;
    struct available_fields available = {0};
    enum exit_code code = is_against_live(check)
                              ? available_fields_of_live_capture(&available, set)
                              : available_fields_of_trace(&available, set, check->against, check->arguments);
    const struct text *wants = code == EXIT_UNUSABLE ? NULL : can_fire_judge(set, &available, arena);
    available_fields_release(&available);
    check->stranded = arena_array(arena, rule_set_count(set) + 1, sizeof *check->stranded);
    check->policies = arena_array(arena, rule_set_count(set) + 1, sizeof(const struct log_policy *));
    if (!wants || !check->stranded || !check->policies)
        return code == EXIT_UNUSABLE ? code : console_error("out of memory");
    for (size_t i = 0; i < rule_set_count(set); i++)
        if (wants[i].data)
            check->stranded[check->stranded_count++] = (struct stranded){.rule = rule_set_at(set, i), .want = wants[i]};
        else if (is_against_live(check))
            note_policy(check, rule_set_at(set, i));
    rank_wants(check->stranded, check->stranded_count);
    return code;
}

static void print_rule_json(const struct rule *rule, const char *finding, struct text want, struct printout *out)
{
    json_open_object(&out->json, NULL);
    json_string(&out->json, "finding", finding);
    json_string(&out->json, "file", rule->file);
    json_u64(&out->json, "line", rule->line);
    printout_rule(out, rule);
    json_text(&out->json, "wants", want);
    json_close_object(&out->json);
    json_end_line(&out->json);
}

static void print_peers(const struct stranded *peers, bool verbose, struct printout *out)
{
    size_t shown = verbose ? peers->peer_count : MIN_OF(peers->peer_count, SHOWN_PER_WANT);
    buffer_add_string(&out->text, out->text.size ? "\nFor want of " : "For want of ");
    printout_value(out, STYLE_WARNING, peers->want);
    buffer_add_string(&out->text, ", ");
    printout_count(out, peers->peer_count, "rule");
    buffer_add_string(&out->text, " cannot fire:\n");
    for (size_t i = 0; i < shown; i++) {
        buffer_add_string(&out->text, "  ");
        printout_rule(out, peers[i].rule);
        if (verbose) {
            buffer_add_string(&out->text, "  ");
            printout_place(out, peers[i].rule->file, peers[i].rule->line);
        }
        buffer_add_char(&out->text, '\n');
    }
    if (shown < peers->peer_count)
        buffer_printf(&out->text, "  and %zu more\n", peers->peer_count - shown);
}

/* Those that can fire live, once the machine has the policy or the product. */
static void print_need(const struct check *check, const struct policy_need *need, struct printout *out)
{
    size_t left = arguments_flag(check->arguments, "verbose") ? need->rule_count : SHOWN_PER_WANT;
    size_t unshown = need->rule_count;
    buffer_add_string(&out->text, out->text.size ? "\nOnly with " : "Only with ");
    printout_value(out, STYLE_WARNING, text_from(need->policy->name));
    buffer_add_string(&out->text, ", ");
    printout_count(out, need->rule_count, "rule");
    buffer_add_string(&out->text, " can fire:\n");
    for (size_t i = 0; left && i < rule_set_count(check->rules.set); i++) {
        if (check->policies[i] != need->policy)
            continue;
        buffer_add_string(&out->text, "  ");
        printout_rule(out, rule_set_at(check->rules.set, i));
        buffer_add_char(&out->text, '\n');
        left--;
        unshown--;
    }
    if (unshown)
        buffer_printf(&out->text, "  and %zu more\n", unshown);
}

/* Such a rule is no mistake, so this is no finding. */
static void print_rules_for_every_log(const struct rule_set *set, struct printout *out)
{
    bool has_heading = false;
    for (size_t i = 0; i < rule_set_count(set); i++) {
        const struct rule *rule = rule_set_at(set, i);
        if (!rule->detection || !logsource_is_every_log(&rule->logsource))
            continue;
        if (!has_heading)
            buffer_printf(&out->text, "%sScans are slower, and skip no log, while a rule has no category or service:\n",
                          out->text.size ? "\n" : "");
        has_heading = true;
        buffer_add_string(&out->text, "  ");
        printout_rule(out, rule);
        buffer_add_char(&out->text, '\n');
    }
}

static void print_share(struct printout *out, size_t count, size_t of)
{
    size_t per_mille = count * 1000 / of;
    display_add_count(&out->text, count);
    buffer_printf(&out->text, " of them (%zu.%zu%%) ", per_mille / 10, per_mille % 10);
}

static void print_reach(const struct check *check, size_t rule_count, struct printout *out)
{
    size_t able = rule_count - check->stranded_count, with_policy = 0, with_product = 0;
    print_share(out, able, rule_count);
    buffer_printf(&out->text, "can fire %s.\n", is_against_live(check) ? "live" : "on events like this trace's");
    if (!check->needs.count)
        return;
    for (size_t i = 0; i < check->needs.count; i++)
        *(check->needs.items[i].policy->is_product ? &with_product : &with_policy) += check->needs.items[i].rule_count;
    print_share(out, able - with_policy - with_product, rule_count);
    buffer_printf(&out->text,
                  "can on Windows as it is installed; a policy adds %zu, and other software %zu.\n"
                  "procwake doctor says which policies are off on a machine, and how to turn them on.\n",
                  with_policy, with_product);
}

static void print_summary(const struct check *check, struct printout *out)
{
    size_t rule_count = rule_set_count(check->rules.set), filter_count = rule_set_filter_count(check->rules.set);
    buffer_add_string(&out->text, out->text.size ? "\n" : "");
    printout_count(out, rule_count, "rule");
    if (filter_count) {
        buffer_add_string(&out->text, " and ");
        printout_count(out, filter_count, "filter");
    }
    buffer_add_string(&out->text, " loaded; ");
    display_style(out->display, check->findings.count ? STYLE_BAD : STYLE_GOOD);
    printout_count(out, check->findings.count, "finding");
    display_style(out->display, NULL);
    buffer_add_string(&out->text, ".\n");
    if (check->against && rule_count)
        print_reach(check, rule_count, out);
}

static enum exit_code report(struct check *check)
{
    struct printout out;
    printout_open(&out, check->arguments);
    findings_print(&check->findings, &out);
    for (size_t i = 0; out.is_json && i < check->stranded_count; i++)
        print_rule_json(check->stranded[i].rule, "cannot-fire", check->stranded[i].want, &out);
    for (size_t i = 0; !out.is_json && i < check->stranded_count; i += check->stranded[i].peer_count)
        print_peers(&check->stranded[i], arguments_flag(check->arguments, "verbose"), &out);
    for (size_t i = 0; !out.is_json && i < check->needs.count; i++)
        print_need(check, &check->needs.items[i], &out);
    for (size_t i = 0; out.is_json && check->needs.count && i < rule_set_count(check->rules.set); i++)
        if (check->policies[i])
            print_rule_json(rule_set_at(check->rules.set, i), "needs-policy", text_from(check->policies[i]->name),
                            &out);
    if (!out.is_json) {
        print_rules_for_every_log(check->rules.set, &out);
        print_summary(check, &out);
    }
    bool fails = check->findings.count || (check->stranded_count && arguments_flag(check->arguments, "strict"));
    return printout_close(&out, fails ? EXIT_CHECK_FAILED : EXIT_DONE);
}

enum exit_code tuning_check(const struct arguments *arguments)
{
    struct check check = {.arguments = arguments, .against = arguments_value(arguments, "against")};
    struct rule_request request = {.every_level = true, .keep_documents = true, .is_quiet = true};
    enum exit_code code = rules_load(arguments, request, &check.rules);
    for (size_t i = 0; code == EXIT_DONE && i < rule_set_fault_count(check.rules.set); i++) {
        const struct rule_fault *fault = rule_set_fault_at(check.rules.set, i);
        findings_add_placed(&check.findings, fault->code, fault->message);
    }
    if (code == EXIT_DONE && !rule_set_count(check.rules.set) && !check.findings.count)
        code = console_error("there is no rule to check");
    if (code == EXIT_DONE)
        lint_rule_set(check.rules.set, &check.findings);
    if (code == EXIT_DONE && check.against)
        code = find_stranded(&check);
    if (code != EXIT_UNUSABLE)
        code = check.findings.arena.failed ? console_error("out of memory") : exit_code_join(code, report(&check));
    findings_release(&check.findings);
    loaded_rules_release(&check.rules);
    return code;
}
