/* Commands and their options, as tables. Parsing, --help, the manual page and completions all read them. */
#ifndef APP_SHELL_COMMAND_H
#define APP_SHELL_COMMAND_H

#include "core/base/text.h"
#include "core/io/output_file.h"

enum exit_code {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_UNUSABLE = 2, /* wrong usage, or nothing could be done */
    EXIT_DAMAGED = 3,  /* done, but incomplete: some counter is a loss */
};

/* The worse of two. */
static inline enum exit_code exit_code_join(enum exit_code a, enum exit_code b)
{
    static const int ranks[] = {[EXIT_DONE] = 0, [EXIT_DAMAGED] = 1, [EXIT_CHECK_FAILED] = 2, [EXIT_UNUSABLE] = 3};
    return ranks[a] > ranks[b] ? a : b;
}

/* A list of options ends with a zeroed one. */
struct option_spec {
    const char *name;  /* without the dashes */
    const char *value; /* "FILE", or a fixed choice such as "text|json", which the parser enforces; NULL for a flag */
    const char *help;
    enum output_type writes; /* if the value names a file to write */
};

enum {
    OPTION_LISTS_LIMIT = 8
};

struct arguments;

/* app/commands/cmd_NAME.c defines `const struct command command_NAME`, and the build lists it. */
struct command {
    const char *name;
    int order;            /* its place in the help */
    const char *operands; /* for the usage line, as "TRACE..." */
    const char *summary;  /* one line */
    const char *details;  /* a paragraph or some examples for its own help; may be NULL */
    size_t least_operands, most_operands;
    enum output_type writes; /* if the first operand names a file to write */
    const struct option_spec *options[OPTION_LISTS_LIMIT];
    const struct command *const *subcommands; /* ends with NULL; used instead of `run` */
    enum exit_code (*run)(const struct arguments *arguments);
};

#define ANY_NUMBER SIZE_MAX

struct arguments {
    const struct command *program, *command; /* the root of all commands, and the one that was given */
    char **operands;                         /* those after "--" included */
    size_t operand_count;
    struct given_option {
        const struct option_spec *spec;
        const char *value;
    } * options;
    size_t option_count;
};

/* Parses the words after a command's name, saying what is wrong with them. `title` is "procwake scan" or the like. The
 * arguments borrow the words; release them whatever the result. */
bool arguments_parse(struct arguments *arguments, const struct command *program, const struct command *command,
                     const char *title, char **words);
void arguments_release(struct arguments *arguments);

/* Refuses, saying why, a file to write that could not be written, or that is also an input or another output, printed
 * alerts included. */
bool arguments_check_outputs(const struct arguments *arguments);

/* Commands share code, so an option that only other commands have is simply never given. A name that no command has is
 * a mistake in the source, and these functions end the program on it. */
bool arguments_flag(const struct arguments *arguments, const char *name);

/* The last value given, or NULL. */
const char *arguments_value(const struct arguments *arguments, const char *name);

/* Whether an option that has a fixed choice was given, and with this value. */
bool arguments_choice_is(const struct arguments *arguments, const char *name, const char *choice);

/* Each value of a repeated option in turn, then NULL. Start with `*position` at 0. */
const char *arguments_next_value(const struct arguments *arguments, const char *name, size_t *position);

/* These leave `*value` alone if the option was not given. On a bad value they say so, and give false. */
bool arguments_number(const struct arguments *arguments, const char *name, uint64_t *value);
bool arguments_duration(const struct arguments *arguments, const char *name, int64_t *ticks);
bool arguments_time(const struct arguments *arguments, const char *name, int64_t *time);

#endif
