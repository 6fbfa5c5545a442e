/* Each shell undoes its own escapes and hands the rest to the next, and so does this file:
 *
 *     cmd /c p^o"w"ershell -e aQBgAGUAeAA=      cmd.exe drops the caret,
 *     cmd /c po"w"ershell -e aQBgAGUAeAA=       the program's start-up code drops the quotes,
 *     cmd /c powershell -e i`ex                 PowerShell decodes its command,
 *     cmd /c powershell -e iex                  and drops the backtick.
 *
 * A shell is looked for in every word, since programs such as wmic and schtasks are given whole commands. All other
 * text, spaces and quotes around words included, is copied as it is. */
#include "core/script/decode.h"

#include "core/event/command_line.h"
#include "core/script/cmd.h"
#include "core/script/powershell.h"

struct decoder {
    char *out;
    size_t size, capacity;
    struct arena *arena;
};

enum shell shell_of_program(struct text program)
{
    static const struct {
        struct text stem;
        enum shell shell;
    } shells[] = {
        {TEXT_INIT("cmd"), SHELL_CMD},          {TEXT_INIT("%comspec%"), SHELL_CMD},
        {TEXT_INIT("$env:comspec"), SHELL_CMD}, {TEXT_INIT("powershell"), SHELL_POWERSHELL},
        {TEXT_INIT("pwsh"), SHELL_POWERSHELL},
    };
    struct text stem = program_stem(program);
    for (size_t i = 0; i < COUNT_OF(shells); i++)
        if (text_equals_nocase(stem, shells[i].stem))
            return shells[i].shell;
    return text_equals_nocase(program, TEXT_OF("pwsh.dll")) ? SHELL_POWERSHELL : SHELL_NONE;
}

static void emit(struct decoder *decoder, struct text text)
{
    text = text_head(text, decoder->capacity - decoder->size);
    if (text.size)
        memcpy(decoder->out + decoder->size, text.data, text.size);
    decoder->size += text.size;
}

/* Copies `rest` up to `part`, which lies in it, and leaves what follows `part`. */
static void emit_before(struct decoder *decoder, struct text *rest, struct text part)
{
    size_t before = (size_t)(part.data - rest->data);
    emit(decoder, text_head(*rest, before));
    *rest = text_skip(*rest, before + part.size);
}

static bool is_word_char(char c)
{
    return ascii_is_alphanumeric(c) || c == '-' || c == '.' || c == '/' || c == '_';
}

/* The size of the quoted piece that starts at `at`, with both quotes, if it is only a part of a word; otherwise 0. */
static size_t inner_quotation_size(struct text line, size_t at, char before)
{
    size_t end = at + 1;
    while (end < line.size && is_word_char(line.data[end]))
        end++;
    if (end == line.size || line.data[end] != '"')
        return 0;
    char after = end + 1 < line.size ? line.data[end + 1] : ' ';
    bool is_inner = end == at + 1 ? is_word_char(before) && (is_word_char(after) || after == '"')
                                  : is_word_char(before) || ascii_is_alphanumeric(after);
    return is_inner ? end + 1 - at : 0;
}

static struct text without_inner_quotes(struct text line, struct arena *arena)
{
    char *out = line.size && memchr(line.data, '"', line.size) ? arena_alloc(arena, line.size) : NULL;
    if (!out)
        return line;
    size_t size = 0;
    for (size_t at = 0; at < line.size; at++) {
        bool is_quote = line.data[at] == '"' && !(at && line.data[at - 1] == '\\');
        size_t quotation = is_quote ? inner_quotation_size(line, at, size ? out[size - 1] : ' ') : 0;
        if (quotation) {
            memcpy(out + size, line.data + at + 1, quotation - 2);
            size += quotation - 2;
            at += quotation - 1;
        } else {
            out[size++] = line.data[at];
        }
    }
    return (struct text){out, size};
}

static bool ends_word(char c)
{
    return ascii_is_space(c) || c == '"' || c == '\'' || c == ',' || c == ';' || c == '(' || c == ')' || c == '{' ||
           c == '}' || c == '&' || c == '|' || c == '@';
}

/* Takes the next run of characters that holds no quote, space or bracket. */
static bool next_word(struct text *rest, struct text *word)
{
    while (rest->size && (ends_word(rest->data[0]) || text_starts_with(*rest, TEXT_OF("\\\""))))
        *rest = text_skip(*rest, 1);
    size_t size = 0;
    while (size < rest->size && !ends_word(rest->data[size]) &&
           !text_starts_with(text_skip(*rest, size), TEXT_OF("\\\"")))
        size++;
    *word = text_head(*rest, size);
    *rest = text_skip(*rest, size);
    return size > 0;
}

/* cmd.exe needs no space before its switches, so the word can be cut short. */
static enum shell shell_of_word(struct text *word)
{
    enum shell shell = shell_of_program(*word);
    struct text name = text_head(*word, text_find(*word, TEXT_OF("/")));
    if (shell != SHELL_NONE || name.size == word->size || shell_of_program(name) != SHELL_CMD)
        return shell;
    *word = name;
    return SHELL_CMD;
}

static void decode_line(struct decoder *decoder, struct text line, enum shell shell, unsigned depth);

static void decode_cmd(struct decoder *decoder, struct text arguments, unsigned depth)
{
    struct text script = cmd_script(arguments);
    for (struct text command; cmd_next_command(&script, &command);) {
        emit_before(decoder, &arguments, command);
        decode_line(decoder, cmd_without_carets(command, decoder->arena), SHELL_NONE, depth + 1);
    }
    emit(decoder, arguments);
}

/* Takes the Base64 that follows the switch. Between quotes it may hold spaces. */
static struct text take_base64(struct text *rest)
{
    struct text word, start = text_trim(*rest);
    if (!next_word(rest, &word) || word.data != start.data + 1 || start.data[0] != '"')
        return word;
    word = text_skip(start, 1);
    word = text_head(word, text_find(word, TEXT_OF("\"")));
    *rest = text_skip(*rest, (size_t)(word.data + word.size - rest->data));
    return word;
}

/* Takes the rest of a PowerShell statement, or of the string in single quotes that holds a command. */
static struct text take_statement(struct text *rest)
{
    size_t size = 0;
    while (size < rest->size && rest->data[size] != ';' && rest->data[size] != '\n' &&
           !(rest->data[size] == '\'' && size > sizeof " /c '"))
        size++;
    struct text statement = text_head(*rest, size);
    *rest = text_skip(*rest, size);
    return statement;
}

static void decode_powershell(struct decoder *decoder, struct text text, unsigned depth)
{
    struct text pending = powershell_without_backticks(text, decoder->arena);
    for (struct text rest = text_trim(pending), word; depth < SHELL_DEPTH_LIMIT && next_word(&rest, &word);) {
        if (powershell_is_encoded_switch(word)) {
            struct text after = rest, base64 = take_base64(&after), script = powershell_decode(base64, decoder->arena);
            if (!script.data)
                continue;
            emit_before(decoder, &pending, base64);
            decode_powershell(decoder, script, depth + 1);
            rest = after;
        } else if (shell_of_program(word) == SHELL_CMD) {
            struct text arguments = take_statement(&rest);
            emit_before(decoder, &pending, arguments);
            decode_cmd(decoder, arguments, depth);
        }
    }
    emit(decoder, pending);
}

/* Quotes around the whole script belong to the command line, and are not PowerShell's. */
static void decode_powershell_call(struct decoder *decoder, struct text arguments, unsigned depth)
{
    bool is_encoded;
    struct text after_program = text_skip(arguments, text_starts_with(arguments, TEXT_OF("\"")));
    struct text script = powershell_script_arguments(after_program, &is_encoded);
    if (is_encoded || !text_starts_with(script, TEXT_OF("\"")))
        script = after_program;
    else
        script = text_skip(script, 1);
    emit_before(decoder, &arguments, script);
    decode_powershell(decoder, script, depth + 1);
    emit(decoder, arguments);
}

static void decode_line(struct decoder *decoder, struct text line, enum shell shell, unsigned depth)
{
    if (depth >= SHELL_DEPTH_LIMIT) {
        emit(decoder, line);
        return;
    }
    line = without_inner_quotes(line, decoder->arena);
    struct text rest = line, word;
    struct text program = shell == SHELL_NONE ? TEXT_ABSENT : command_take_program(&rest);
    if (program.data && shell_of_word(&program) == shell)
        rest = text_skip(line, (size_t)(program.data + program.size - line.data));
    while (shell == SHELL_NONE && next_word(&rest, &word))
        if ((shell = shell_of_word(&word)) != SHELL_NONE)
            rest = text_skip(line, (size_t)(word.data + word.size - line.data));
    emit_before(decoder, &line, rest);
    if (shell == SHELL_CMD)
        decode_cmd(decoder, rest, depth);
    else if (shell == SHELL_POWERSHELL)
        decode_powershell_call(decoder, rest, depth);
    emit(decoder, line);
}

struct text command_decode(struct text command_line, enum shell shell, struct arena *arena)
{
    /* Eight characters of Base64 give at most nine bytes of UTF-8, and nothing else grows. */
    struct decoder decoder = {.capacity = command_line.size + command_line.size / 4, .arena = arena};
    decoder.out = command_line.size ? arena_alloc(arena, decoder.capacity) : NULL;
    if (!decoder.out)
        return command_line;
    decode_line(&decoder, command_line, shell, 0);
    struct text decoded = {decoder.out, decoder.size};
    return text_equals(decoded, command_line) ? command_line : decoded;
}
