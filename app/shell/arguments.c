/* Parses a command's options and operands, in any order. */
#include "app/shell/command.h"
#include "app/shell/console.h"
#include "core/base/suggest.h"
#include "core/base/timestamp.h"

#include <stdlib.h>

static const struct option_spec *find_option(const struct command *command, const char *title, struct text name)
{
    struct suggestion nearest = suggestion_for(name);
    for (size_t i = 0; i < OPTION_LISTS_LIMIT && command->options[i]; i++) {
        for (const struct option_spec *spec = command->options[i]; spec->name; spec++) {
            if (text_equals(name, text_from(spec->name)))
                return spec;
            suggestion_consider(&nearest, text_from(spec->name));
        }
    }
    if (nearest.best.data)
        console_error("unknown option --%.*s; did you mean --%.*s?", TEXT_ARGS(name), TEXT_ARGS(nearest.best));
    else
        console_error("unknown option --%.*s; `%s --help` lists them", TEXT_ARGS(name), title);
    return NULL;
}

/* A value for a fixed choice is put in lower case, so that commands can compare it plainly. */
static bool check_choice(const struct option_spec *spec, char *value)
{
    struct text rest = text_from(spec->value), choice;
    if (!strchr(spec->value, '|') || spec->value[0] != ascii_lower(spec->value[0]))
        return true;
    while (text_split(&rest, '|', &choice)) {
        if (text_equals_nocase(choice, text_from(value))) {
            for (char *c = value; *c; c++)
                *c = ascii_lower(*c);
            return true;
        }
    }
    console_error("--%s takes %s, not '%s'", spec->name, spec->value, value);
    return false;
}

/* Takes the option at (*words)[0], and moves on if its value is the next word. */
static bool take_option(struct arguments *arguments, const char *title, char ***words)
{
    char *word = **words;
    if (word[1] != '-') {
        console_error("unknown option %s; options start with two dashes, and `%s --help` lists them", word, title);
        return false;
    }
    char *value = strchr(word, '=');
    struct text name = {word + 2, value ? (size_t)(value++ - word) - 2 : strlen(word) - 2};
    const struct option_spec *spec = find_option(arguments->command, title, name);
    if (!spec)
        return false;
    if (spec->value && !value && (*words)[1] && strncmp((*words)[1], "--", 2) != 0)
        value = *++*words;
    if (!spec->value != !value) {
        console_error("--%s %s%s", spec->name, value ? "takes no value" : "needs a value: ", value ? "" : spec->value);
        return false;
    }
    arguments->options[arguments->option_count++] = (struct given_option){spec, value};
    return !value || check_choice(spec, value);
}

bool arguments_parse(struct arguments *arguments, const struct command *program, const struct command *command,
                     const char *title, char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    *arguments = (struct arguments){
        .program = program,
        .command = command,
        .operands = calloc(count + 1, sizeof *arguments->operands),
        .options = calloc(count + 1, sizeof *arguments->options),
    };
    if (!arguments->operands || !arguments->options) {
        console_error("out of memory");
        return false;
    }
    for (bool options_ended = false; *words; words++) {
        if (options_ended || (*words)[0] != '-' || !(*words)[1])
            arguments->operands[arguments->operand_count++] = *words;
        else if (strcmp(*words, "--") == 0)
            options_ended = true;
        else if (!take_option(arguments, title, &words))
            return false;
    }
    if (arguments->operand_count < command->least_operands)
        console_error("something is missing; usage: %s [options] %s", title, command->operands);
    else if (arguments->operand_count > command->most_operands)
        console_error("unexpected '%s'; see `%s --help`", arguments->operands[command->most_operands], title);
    else
        return true;
    return false;
}

void arguments_release(struct arguments *arguments)
{
    free(arguments->operands);
    free(arguments->options);
}

static bool declares(const struct command *command, const char *name)
{
    for (size_t i = 0; i < OPTION_LISTS_LIMIT && command->options[i]; i++)
        for (const struct option_spec *spec = command->options[i]; spec->name; spec++)
            if (strcmp(spec->name, name) == 0)
                return true;
    for (const struct command *const *each = command->subcommands; each && *each; each++)
        if (declares(*each, name))
            return true;
    return false;
}

static bool names_a_file(const struct option_spec *spec)
{
    static const char *const signs[] = {"FILE", "PATH", "TRACE", "."};
    for (size_t i = 0; spec->value && i < COUNT_OF(signs); i++)
        if (strstr(spec->value, signs[i]))
            return true;
    return false;
}

static bool clashes(const char *path, const char *other, const char *lead, const char *use)
{
    if (other == path || !output_file_is_same(path, other))
        return false;
    console_error("%s: this file is also %s%s; give each output a file of its own", path, lead, use);
    return true;
}

static bool check_output(const struct arguments *arguments, const char *path, enum output_type type)
{
    if (clashes(path, "/dev/stdin", "", "standard input") || clashes(path, "/dev/stdout", "", "standard output") ||
        clashes(path, "/dev/stderr", "", "standard error"))
        return false;
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (clashes(path, arguments->operands[i], "", "an input"))
            return false;
    for (const struct given_option *it = arguments->options; it < arguments->options + arguments->option_count; it++)
        if (names_a_file(it->spec) && clashes(path, it->value, "given to --", it->spec->name))
            return false;
    struct diag diag;
    if (output_file_check(path, type, &diag) == STATUS_OK)
        return true;
    console_error("%s", diag.message);
    return false;
}

/* A command that can send alerts also prints them, and only the counters may follow them. */
static bool mixes_with_alerts(const struct arguments *arguments, const struct given_option *option)
{
    if (!output_file_is_standard_output(option->value) || option->spec->writes == OUTPUT_STATS ||
        !declares(arguments->command, "send"))
        return false;
    console_error("--%s needs a file, since alerts go to standard output", option->spec->name);
    return true;
}

bool arguments_check_outputs(const struct arguments *arguments)
{
    for (const struct given_option *it = arguments->options; it < arguments->options + arguments->option_count; it++)
        if (it->spec->writes &&
            (!check_output(arguments, it->value, it->spec->writes) || mixes_with_alerts(arguments, it)))
            return false;
    return !arguments->command->writes || check_output(arguments, arguments->operands[0], arguments->command->writes);
}

/* This is not an assert, since a build without asserts must not take a misspelt name for an option left out. */
static void require_declared(const struct arguments *arguments, const char *name)
{
    if (declares(arguments->command, name) || declares(arguments->program, name))
        return;
    console_error("no command has the option --%s; this is a fault in procwake", name);
    abort();
}

bool arguments_flag(const struct arguments *arguments, const char *name)
{
    require_declared(arguments, name);
    for (size_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].spec->name, name) == 0)
            return true;
    return false;
}

const char *arguments_next_value(const struct arguments *arguments, const char *name, size_t *position)
{
    require_declared(arguments, name);
    while (*position < arguments->option_count) {
        const struct given_option *option = &arguments->options[(*position)++];
        if (strcmp(option->spec->name, name) == 0)
            return option->value;
    }
    return NULL;
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
    const char *last = NULL;
    size_t position = 0;
    for (const char *value; (value = arguments_next_value(arguments, name, &position));)
        last = value;
    return last;
}

bool arguments_choice_is(const struct arguments *arguments, const char *name, const char *choice)
{
    return text_equals(text_from(arguments_value(arguments, name)), text_from(choice));
}

static bool refuse(const char *name, const char *value, const char *expected)
{
    console_error("--%s takes %s, not '%s'", name, expected, value);
    return false;
}

bool arguments_number(const struct arguments *arguments, const char *name, uint64_t *value)
{
    const char *given = arguments_value(arguments, name);
    return !given || text_to_u64(text_from(given), value) || refuse(name, given, "a whole number");
}

bool arguments_duration(const struct arguments *arguments, const char *name, int64_t *ticks)
{
    const char *given = arguments_value(arguments, name);
    return !given || duration_parse(text_from(given), ticks) || refuse(name, given, "a span such as 500ms, 5s or 30d");
}

bool arguments_time(const struct arguments *arguments, const char *name, int64_t *time)
{
    const char *given = arguments_value(arguments, name);
    return !given || timestamp_parse(text_from(given), time) ||
           refuse(name, given, "a time with the year first, such as 2026-01-31 or 2026-01-31T14:30+01:00");
}
