/* The rule is written as JSON, which is YAML too, so no value can break out of its place. Each condition has a line of
 * its own, by which a refusal finds its way back to the option. */
#include "app/search/query.h"

#include "app/shell/console.h"
#include "core/base/json_writer.h"
#include "rules/load/loader.h"

#define QUERY_FILE "search"

/* In YAML these are numbers, truth values or null only without quotes. */
static bool is_plain(struct text value)
{
    int64_t number;
    bool has_leading_zero = value.size > 1 && value.data[0] == '0';
    return (!has_leading_zero && text_to_i64(value, &number)) || text_equals(value, TEXT_OF("true")) ||
           text_equals(value, TEXT_OF("false")) || text_equals(value, TEXT_OF("null"));
}

static bool add_where(struct json_writer *json, struct text where)
{
    size_t equals = text_find(where, TEXT_OF("="));
    if (equals == TEXT_NOT_FOUND || !text_trim(text_head(where, equals)).size)
        return false;
    struct text value = text_skip(where, equals + 1);
    json_open_object(json, NULL);
    json_key(json, text_trim(text_head(where, equals)));
    (is_plain(value) ? json_raw : json_text)(json, NULL, value);
    json_close_object(json);
    return true;
}

/* A word is taken letter for letter, so what Sigma would read as a wildcard is escaped. */
static void add_word(struct json_writer *json, struct text word)
{
    struct buffer escaped = {0};
    for (size_t i = 0; i < word.size; i++) {
        if (strchr("*?\\", word.data[i]))
            buffer_add_char(&escaped, '\\');
        buffer_add_char(&escaped, word.data[i]);
    }
    json_open_array(json, NULL);
    json_text(json, NULL, buffer_text(&escaped));
    json_close_array(json);
    json->out->failed |= escaped.failed;
    buffer_release(&escaped);
}

/* `category` is NULL for all recorded events. */
static bool write_rule(struct buffer *yaml, const struct arguments *arguments, const char *category)
{
    buffer_printf(yaml, "---\ntitle: search\nlogsource: {product: windows%s%s}\n", category ? ", category: " : "",
                  category ? category : "");
    buffer_add_string(yaml, "detection:\n  condition: all of them\n");
    size_t count = 0;
    for (const struct given_option *option = arguments->options; option < arguments->options + arguments->option_count;
         option++) {
        bool is_where = strcmp(option->spec->name, "where") == 0;
        if (!is_where && strcmp(option->spec->name, "text") != 0)
            continue;
        struct json_writer json = {.out = yaml};
        buffer_printf(yaml, "  test%zu: ", count++);
        if (!is_where)
            add_word(&json, text_from(option->value));
        if (is_where ? !add_where(&json, text_from(option->value)) : !option->value[0]) {
            console_error("--%s takes %s, not '%s'", option->spec->name, is_where ? "'Field|modifier=value'" : "a word",
                          option->value);
            return false;
        }
        json_end_line(&json);
    }
    if (!count)
        buffer_add_string(yaml, "  everything: [{Computer|exists: true}, {Computer|exists: false}]\n");
    return true;
}

/* Autostart entries are seen only by rules that name their kind. */
static bool write_rules(struct buffer *yaml, const struct arguments *arguments, uint64_t kinds)
{
    bool is_written = write_rule(yaml, arguments, NULL);
    for (enum event_kind kind = 0; is_written && KIND_BIT(kind) & KINDS_FOR_RULES; kind++)
        if (KIND_BIT(kind) & kinds & KINDS_OF_ENTRIES)
            is_written = write_rule(yaml, arguments, event_kind_name(kind));
    return is_written;
}

/* The place in a rule that the user never saw would only confuse. All the rules have the same fault. */
static void report_refusal(void *context, const struct diag *diag)
{
    bool *is_refused = context;
    if (*is_refused)
        return;
    *is_refused = true;
    struct text message = text_from(diag->message);
    size_t place_size = text_starts_with(message, TEXT_OF(QUERY_FILE ":")) ? text_find(message, TEXT_OF(": ")) + 2 : 0;
    console_error("--where: %.*s", TEXT_ARGS(text_skip(message, place_size)));
}

enum exit_code query_compile(const struct arguments *arguments, uint64_t kinds, struct loaded_rules *loaded)
{
    struct buffer yaml = {0};
    if (!write_rules(&yaml, arguments, kinds)) {
        buffer_release(&yaml);
        return EXIT_UNUSABLE;
    }
    bool is_refused = false;
    struct rule_options options = {.fields = loaded->fields, .refusals = {report_refusal, &is_refused}};
    struct rule_loader *loader = NULL;
    struct diag diag;
    enum status status = yaml.failed ? diag_no_memory(&diag) : rule_loader_new(&options, &loader, &diag);
    if (status == STATUS_OK)
        status = rule_loader_add_text(loader, QUERY_FILE, buffer_text(&yaml), &diag);
    if (status == STATUS_OK)
        status = rule_loader_finish(loader, &loaded->set, &diag);
    rule_loader_free(loader);
    buffer_release(&yaml);
    if (status != STATUS_OK)
        return console_error("%s", diag.message);
    return is_refused ? EXIT_UNUSABLE : EXIT_DONE;
}
