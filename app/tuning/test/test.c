/* procwake rules test: runs each rule's own examples, and regression traces. */
#include "app/shell/console.h"
#include "app/shell/rule_options.h"
#include "app/tuning/commands.h"
#include "app/tuning/test/example.h"
#include "app/tuning/test/regression.h"

struct test_run {
    const struct arguments *arguments;
    const struct rule_set *set;
    struct test_results results;
    size_t untested_count, skipped_count;
};

/* Even a rule that a correlation silences must raise its alerts here. */
static void let_all_report(UNUSED void *context, const struct rule_set *set, bool *reports)
{
    for (size_t i = 0; i < rule_set_count(set); i++)
        reports[i] = true;
}

/* A rule that did not load has not passed. */
static void add_faults(struct test_run *run)
{
    static const struct rule unread = {.title = TEXT_INIT("Rule files"), .key = TEXT_INIT("")};
    for (size_t i = 0; i < rule_set_fault_count(run->set); i++) {
        const struct rule_fault *fault = rule_set_fault_at(run->set, i);
        const struct rule *rule = fault->rule && fault->rule->key.data ? fault->rule : &unread;
        if (!fault->is_excused)
            results_add(&run->results, (struct test_result){
                                           .rule = rule,
                                           .name = TEXT_OF("loads"),
                                           .file = fault->file,
                                           .line = rule->line,
                                           .failure = text_from(fault->message),
                                       });
    }
}

static enum status run_example(struct test_run *run, struct test_result result, const struct yaml_node *example,
                               bool must_match, struct diag *diag)
{
    uint64_t alert_count;
    struct buffer tree = {0};
    enum status status = example_play(run->set, result.rule, example, &alert_count, &tree, diag);
    if (status == STATUS_INVALID) {
        result.failure = text_from(diag->message);
        status = STATUS_OK;
    } else if (must_match != (alert_count > 0)) {
        result.failure = must_match ? TEXT_OF("the rule must match this example, and does not")
                                    : TEXT_OF("the rule must not match this example, and does");
        result.tree = buffer_text(&tree);
    }
    results_add(&run->results, result);
    buffer_release(&tree);
    return status;
}

static enum status run_examples(struct test_run *run, const struct rule *rule, bool must_match, struct diag *diag)
{
    const char *sort = must_match ? "match" : "no_match";
    const struct yaml_node *examples;
    size_t count = yaml_one_or_many(yaml_get(yaml_get(rule->document, "examples"), sort), &examples);
    if (count == 0 && arguments_flag(run->arguments, "require-examples"))
        results_add(&run->results, (struct test_result){rule, text_from(sort), rule->file, rule->line,
                                                        TEXT_OF("the rule has no example of this sort")});
    enum status status = STATUS_OK;
    for (size_t i = 0; i < count && status == STATUS_OK; i++) {
        struct text name = arena_printf(&run->results.arena, "%s %zu", sort, i + 1);
        status = run_example(run, (struct test_result){rule, name, rule->file, examples[i].line}, &examples[i],
                             must_match, diag);
    }
    return status;
}

static enum status run_rule(struct test_run *run, const struct rule *rule, struct diag *diag)
{
    if (examples_check_shape(rule, diag) != STATUS_OK) {
        results_add(&run->results,
                    (struct test_result){rule, TEXT_OF("examples"), rule->file, rule->line, text_from(diag->message)});
        return STATUS_OK;
    }
    size_t count_before = run->results.count;
    enum status status = run_examples(run, rule, true, diag);
    if (status == STATUS_OK)
        status = run_examples(run, rule, false, diag);
    run->untested_count += run->results.count == count_before;
    return status;
}

static enum status run_all(struct test_run *run, struct diag *diag)
{
    enum status status = STATUS_OK;
    add_faults(run);
    for (size_t i = 0; i < rule_set_count(run->set) && status == STATUS_OK; i++)
        if (rule_set_at(run->set, i)->reports)
            status = run_rule(run, rule_set_at(run->set, i), diag);
    size_t position = 0;
    for (const char *path;
         status == STATUS_OK && (path = arguments_next_value(run->arguments, "regression", &position));)
        status = regression_run(run->set, path, &run->results, &run->skipped_count, diag);
    if (status == STATUS_OK && run->results.arena.failed)
        status = diag_no_memory(diag);
    const char *junit = arguments_value(run->arguments, "junit");
    return status == STATUS_OK && junit ? results_write_junit(&run->results, junit, diag) : status;
}

static void print_summary(const struct test_run *run, struct printout *out)
{
    size_t failures = run->results.failure_count;
    if (out->text.size)
        buffer_add_char(&out->text, '\n');
    display_style(out->display, failures ? STYLE_BAD : STYLE_GOOD);
    printout_count(out, run->results.count - failures, "test");
    buffer_printf(&out->text, " passed, %zu failed.", failures);
    display_style(out->display, NULL);
    if (run->untested_count && !arguments_value(run->arguments, "regression")) {
        buffer_add_string(&out->text, " No examples in ");
        printout_count(out, run->untested_count, "rule");
        buffer_add_char(&out->text, '.');
    }
    buffer_add_char(&out->text, '\n');
}

static enum exit_code run_and_print(struct test_run *run)
{
    struct diag diag;
    if (run_all(run, &diag) != STATUS_OK)
        return console_error("%s", diag.message);
    if (run->skipped_count && !arguments_value(run->arguments, "id"))
        console_warning("regression cases left out, because their rules are not loaded: %zu", run->skipped_count);
    if (run->results.count == 0)
        return console_error("nothing to test: give a rule `examples:` with the lists `match:` and `no_match:`, or "
                             "name a folder of traces with --regression");
    enum exit_code code = run->results.failure_count ? EXIT_CHECK_FAILED : EXIT_DONE;
    if (output_file_is_standard_output(arguments_value(run->arguments, "junit")))
        return code;
    struct printout out;
    printout_open(&out, run->arguments);
    results_print(&run->results, &out, arguments_flag(run->arguments, "verbose"));
    if (!out.is_json)
        print_summary(run, &out);
    return printout_close(&out, code);
}

enum exit_code tuning_test(const struct arguments *arguments)
{
    struct rule_request request = {.every_level = true, .keep_documents = true};
    request.revise_choice = arguments_value(arguments, "id") ? NULL : let_all_report;
    struct loaded_rules rules;
    enum exit_code code = rules_load(arguments, request, &rules);
    struct test_run run = {.arguments = arguments, .set = rules.set};
    if (code == EXIT_DONE)
        code = run_and_print(&run);
    results_release(&run.results);
    loaded_rules_release(&rules);
    return code;
}

enum exit_code tuning_test_pack(const struct arguments *arguments, const struct pack *pack)
{
    struct loaded_rules rules = {.fields = field_table_new()};
    struct rule_options options = {.fields = rules.fields, .keep_documents = true, .revise_choice = let_all_report};
    struct diag diag;
    enum status status = rules.fields ? pack_load_rules(pack, &options, &rules.set, &diag) : diag_no_memory(&diag);
    struct test_run run = {.arguments = arguments, .set = rules.set};
    for (size_t i = 0; status == STATUS_OK && i < rule_set_count(rules.set); i++)
        if (pack_has_rule(rule_set_at(rules.set, i)->source))
            status = run_rule(&run, rule_set_at(rules.set, i), &diag);
    if (status == STATUS_OK && run.results.arena.failed)
        status = diag_no_memory(&diag);
    enum exit_code code = status == STATUS_OK ? EXIT_DONE : console_error("%s", diag.message);
    if (code == EXIT_DONE && run.results.failure_count) {
        struct printout out;
        printout_open(&out, arguments);
        results_print(&run.results, &out, false);
        code = printout_close(&out, EXIT_CHECK_FAILED);
        console_error("%s: not built, since examples fail: %zu", pack->origin, run.results.failure_count);
    }
    results_release(&run.results);
    loaded_rules_release(&rules);
    return code;
}
