/* procwake watch: live alerts or events. */
#include "app/shell/console.h"
#include "app/shell/outputs.h"
#include "app/shell/rule_options.h"
#include "app/watch/watch.h"
#include "core/event/command_line.h"

static const struct option_spec watch_options[] = {
    {"events", NULL, "Print events instead of alerts"},
    {"attach", "NAME|PID", "Follow only this process, or those of this name, and their descendants"},
    {"elevated", NULL, "Let the program keep an administrator's rights, which it otherwise loses"},
    {"record", "FILE", "Also write a recording, as procwake record does", OUTPUT_RECORDING},
    {"fail-on", "LEVEL", "Exit with 1 if an alert of this level or higher was raised"},
    {0},
};

static enum exit_code run(const struct arguments *arguments)
{
    struct watch_request request = {
        .output = arguments_flag(arguments, "events") ? WATCH_EVENTS : WATCH_ALERTS,
        .recording = arguments_value(arguments, "record"),
        .attach = arguments_value(arguments, "attach"),
        .program = arguments->operands,
        .program_words = arguments->operand_count,
    };
    if (request.attach && request.program_words)
        return console_error("give --attach or a program to start, not both");
    if (request.attach && text_file_name(text_from(request.attach)).size == 0)
        return console_error("--attach needs a program's name or a process id");
    if (request.output == WATCH_EVENTS && arguments_flag(arguments, "format") &&
        !word_is_one_of(text_from(arguments_value(arguments, "format")), "text json"))
        return console_error("--events prints text or json");
    return watch_run(arguments, &request);
}

const struct command command_watch = {
    .name = "watch",
    .order = 10,
    .operands = "[-- PROGRAM ARG...]",
    .summary = "Print alerts or events as they happen (Windows)",
    .details = "Run it as an administrator. Otherwise it falls back to snapshots, which miss short-lived processes.\n"
               "With a program or --attach it follows that process and its descendants, and ends when they have.\n\n"
               "  procwake watch\n"
               "  procwake watch --events --all -- setup.exe /quiet\n"
               "  procwake watch --attach winword --format json --duration 10m",
    .most_operands = ANY_NUMBER,
    .options = {rule_path_options, rule_choice_options, output_options, watch_options, capture_options},
    .run = run,
};
