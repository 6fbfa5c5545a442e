/* procwake pack: make keys and signed rule packs, and manage the packs installed on this machine. */
#include "app/shell/command.h"
#include "app/shell/console.h"
#include "app/tuning/commands.h"
#include "core/base/fs.h"
#include "core/base/json_writer.h"
#include "rules/pack/builder.h"
#include "rules/pack/key_files.h"
#include "rules/pack/store.h"

#include <inttypes.h>

#define KEY_ID_FORMAT "%016" PRIX64

static bool wants_json(const struct arguments *arguments)
{
    return arguments_choice_is(arguments, "format", "json");
}

static enum exit_code print(struct buffer *out)
{
    bool written = console_write(out);
    buffer_release(out);
    return written ? EXIT_DONE : EXIT_UNUSABLE;
}

/* A refused pack is a failed check; anything else means that the check could not be made. */
static enum exit_code report_failure(enum status status, const struct diag *diag)
{
    console_error("%s", diag->message);
    bool is_refusal = status == STATUS_INVALID || status == STATUS_UNSUPPORTED || status == STATUS_LIMIT;
    return is_refusal ? EXIT_CHECK_FAILED : EXIT_UNUSABLE;
}

static void json_key_id(struct json_writer *json, uint64_t id)
{
    char text[17];
    (void)snprintf(text, sizeof text, KEY_ID_FORMAT, id);
    json_string(json, "key_id", text);
}

/* A pack that did not verify has no file count, and nothing can be said of its signer. */
static void json_pack_keys(struct json_writer *json, const struct pack_info *info)
{
    json_string(json, "name", info->name);
    json_string(json, "version", info->version);
    json_string(json, "sha256", info->digest);
    if (info->file_count) {
        json_key_id(json, info->key_id);
        json_u64(json, "files", info->file_count);
    }
}

static void add_description(struct buffer *out, const struct pack_info *info)
{
    buffer_printf(out, "%s %s", info->name, info->version);
    if (info->file_count)
        buffer_printf(out, ", %zu file%s, key " KEY_ID_FORMAT, info->file_count, info->file_count == 1 ? "" : "s",
                      info->key_id);
}

/* Says what was done with a pack. `replaced` may be NULL. */
static enum exit_code print_result(const struct arguments *arguments, const char *result, const struct pack_info *info,
                                   const struct pack_info *replaced)
{
    struct buffer out = {0};
    if (wants_json(arguments)) {
        struct json_writer json = {.out = &out};
        json_open_object(&json, NULL);
        json_string(&json, "result", result);
        json_pack_keys(&json, info);
        if (replaced) {
            json_open_object(&json, "replaced");
            json_pack_keys(&json, replaced);
            json_close_object(&json);
        }
        json_close_object(&json);
    } else {
        buffer_printf(&out, "%s: ", result);
        add_description(&out, info);
        if (replaced)
            buffer_printf(&out, " (replaces %s %s)", replaced->name, replaced->version);
    }
    buffer_add_char(&out, '\n');
    return print(&out);
}

static enum exit_code run_keygen(const struct arguments *arguments)
{
    const char *name = arguments->operands[0];
    struct diag diag;
    uint64_t key_id = 0;
    if (key_files_create(name, arguments_value(arguments, "password-file"), &key_id, &diag) != STATUS_OK)
        return console_error("%s", diag.message);

    console_note("keep %s.key secret; endpoints need only %s.pub", name, name);
    struct buffer out = {0};
    if (wants_json(arguments)) {
        struct json_writer json = {.out = &out};
        json_open_object(&json, NULL);
        json_string(&json, "result", "created");
        json_key_id(&json, key_id);
        json_close_object(&json);
        json_end_line(&json);
    } else {
        buffer_printf(&out, "created: key " KEY_ID_FORMAT "\n", key_id);
    }
    return print(&out);
}

static enum exit_code build_and_save(const struct arguments *arguments, const struct secret_key *key)
{
    const struct pack_recipe recipe = {
        .output = arguments_value(arguments, "output"),
        .name = arguments_value(arguments, "name"),
        .version = arguments_value(arguments, "version"),
        .min_engine = arguments_value(arguments, "min-engine"),
        .paths = (const char *const *)arguments->operands,
        .path_count = arguments->operand_count,
        .key = key,
        .strict = arguments_flag(arguments, "strict"),
        .refusals = console_reporter(),
    };
    struct pack pack = {.base = "builtin"};
    struct pack_tally tally = {0};
    struct diag diag;
    enum status status = pack_build(&pack, &recipe, &tally, &diag);
    enum exit_code code = status == STATUS_OK ? tuning_test_pack(arguments, &pack) : console_error("%s", diag.message);
    if (code == EXIT_DONE && tally.refused)
        console_note("rules that wait for a site's placeholder or are for another product are packed too: %" PRIu64,
                     tally.refused);
    if (code == EXIT_DONE && output_file_save(recipe.output, OUTPUT_PACK, buffer_text(&pack.zip), &diag) != STATUS_OK)
        code = console_error("%s", diag.message);
    if (code == EXIT_DONE && !output_file_is_standard_output(recipe.output))
        code = print_result(arguments, "built", &pack.info, NULL);
    pack_release(&pack);
    return code;
}

static enum exit_code run_build(const struct arguments *arguments)
{
    static const char *const required[] = {"key", "name", "version", "output"};
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!arguments_value(arguments, required[i]))
            return console_error("pack build needs --%s", required[i]);

    struct secret_key key;
    struct diag diag;
    enum status status = key_files_read_secret(arguments_value(arguments, "key"),
                                               arguments_value(arguments, "password-file"), &key, &diag);
    enum exit_code code = status == STATUS_OK ? build_and_save(arguments, &key) : console_error("%s", diag.message);
    secret_key_erase(&key);
    return code;
}

/* The machine's store, and the keys that it trusts. */
struct site {
    struct buffer store_folder, keys_folder;
    struct keyring keys;
};

static void add_data_path(const struct arguments *arguments, const char *name, struct buffer *path)
{
    const char *data_folder = arguments_value(arguments, "data-dir");
    if (data_folder)
        buffer_add_string(path, data_folder);
    else
        fs_data_folder(path);
    fs_join(path, name);
}

/* Keys given with --key take the place of the machine's, so that `verify --key` asks about those alone. */
static enum status site_load(struct site *site, const struct arguments *arguments, struct diag *diag)
{
    add_data_path(arguments, PACK_STORE_FOLDER, &site->store_folder);
    add_data_path(arguments, PACK_KEYS_FOLDER, &site->keys_folder);
    if (site->store_folder.failed || site->keys_folder.failed)
        return diag_no_memory(diag);
    if (!arguments_value(arguments, "key"))
        return keyring_add_folder(&site->keys, buffer_string(&site->keys_folder), diag);

    enum status status = STATUS_OK;
    size_t position = 0;
    for (const char *path; status == STATUS_OK && (path = arguments_next_value(arguments, "key", &position));)
        status = keyring_add_file(&site->keys, path, diag);
    return status;
}

static enum exit_code with_site(const struct arguments *arguments, bool needs_key,
                                enum exit_code (*run)(const struct arguments *arguments, struct site *site))
{
    struct site site = {0};
    struct diag diag;
    enum exit_code code;
    if (site_load(&site, arguments, &diag) != STATUS_OK)
        code = console_error("%s", diag.message);
    else if (needs_key && site.keys.count == 0)
        code = console_error("no key is trusted; copy the publisher's .pub file to %s, or give --key",
                             buffer_string(&site.keys_folder));
    else
        code = run(arguments, &site);
    buffer_release(&site.store_folder);
    buffer_release(&site.keys_folder);
    return code;
}

static enum exit_code verify(const struct arguments *arguments, struct site *site)
{
    struct pack pack = {0};
    struct diag diag;
    enum status status = pack_open(&pack, arguments->operands[0], &site->keys, &diag);
    enum exit_code code =
        status == STATUS_OK ? print_result(arguments, "verified", &pack.info, NULL) : report_failure(status, &diag);
    pack_release(&pack);
    return code;
}

/* The service never sees --key. So of the keys given, only those that the machine trusts too can install a pack,
 * unless it trusts none yet; then `*is_first` is set. */
static enum status narrow_to_machine_keys(struct site *site, bool *is_first, struct diag *diag)
{
    struct keyring own = {0};
    enum status status = keyring_add_folder(&own, buffer_string(&site->keys_folder), diag);
    *is_first = own.count == 0;
    if (status != STATUS_OK || *is_first)
        return status;
    size_t kept = 0;
    for (size_t i = 0; i < site->keys.count; i++)
        if (keyring_has(&own, &site->keys.keys[i]))
            site->keys.keys[kept++] = site->keys.keys[i];
    site->keys.count = kept;
    return kept ? STATUS_OK
                : diag_fail(diag, STATUS_INVALID,
                            "this machine does not trust the key given, so the service would refuse the pack; copy the "
                            ".pub file to %s first",
                            buffer_string(&site->keys_folder));
}

/* Copies the file of --key that signed the pack into the machine's keys. */
static enum status trust_first_key(const struct arguments *arguments, struct site *site, uint64_t id, struct diag *diag)
{
    const char *source = NULL;
    size_t position = 0;
    for (size_t i = 0; i < site->keys.count && (i == 0 || site->keys.keys[i - 1].id != id); i++)
        source = arguments_next_value(arguments, "key", &position);
    struct buffer contents = {0}, path = {0};
    char name[sizeof "0123456789ABCDEF.pub"];
    (void)snprintf(name, sizeof name, KEY_ID_FORMAT ".pub", id);
    buffer_add(&path, buffer_text(&site->keys_folder));
    fs_join(&path, name);
    enum status status =
        path.failed ? diag_no_memory(diag) : fs_read_file(source, PACK_FILE_LIMIT_BYTES, &contents, diag);
    if (status == STATUS_OK)
        status = fs_make_folders(buffer_string(&site->keys_folder), diag);
    if (status == STATUS_OK &&
        (status = fs_replace_file(buffer_string(&path), buffer_text(&contents), diag)) == STATUS_OK)
        console_note("this machine trusted no key, and now trusts %s; remove that file to revoke it",
                     buffer_string(&path));
    buffer_release(&contents);
    buffer_release(&path);
    return status;
}

/* Installs the pack that is named, or with none named, rolls back. */
static enum exit_code change_active(const struct arguments *arguments, struct site *site)
{
    struct pack_change change = {
        .keys = &site->keys,
        .base = "builtin",
        .force = arguments_flag(arguments, "force"),
        .strict = arguments_flag(arguments, "strict"),
        .refusals = console_reporter(),
    };
    const char *store = buffer_string(&site->store_folder);
    struct diag diag;
    bool is_first_key = false;
    enum status status = narrow_to_machine_keys(site, &is_first_key, &diag);
    if (status == STATUS_OK)
        status = arguments->operand_count ? pack_store_install(store, arguments->operands[0], &change, &diag)
                                          : pack_store_rollback(store, &change, &diag);
    if (status == STATUS_OK && is_first_key)
        status = trust_first_key(arguments, site, change.after.key_id, &diag);
    if (status != STATUS_OK)
        return report_failure(status, &diag);
    if (strcmp(change.before.digest, change.after.digest) == 0)
        return print_result(arguments, "unchanged", &change.after, NULL);
    return print_result(arguments, arguments->operand_count ? "installed" : "restored", &change.after,
                        change.before.name[0] ? &change.before : NULL);
}

/* `problem` is NULL for a pack that verifies. */
static void add_list_row(struct buffer *out, bool as_json, const struct pack_info *info, bool is_active,
                         const char *problem)
{
    if (as_json) {
        struct json_writer json = {.out = out};
        json_open_object(&json, NULL);
        json_pack_keys(&json, info);
        json_bool(&json, "active", is_active);
        json_string(&json, "problem", problem);
        json_close_object(&json);
    } else {
        buffer_add_string(out, is_active ? "active   " : "earlier  ");
        add_description(out, info);
        if (problem) {
            buffer_add_string(out, ", unusable: ");
            buffer_add_printable(out, text_from(problem));
        }
    }
    buffer_add_char(out, '\n');
}

static enum exit_code list(const struct arguments *arguments, struct site *site)
{
    const char *store = buffer_string(&site->store_folder);
    struct pack_history history;
    struct diag diag;
    if (pack_store_history(store, &history, &diag) != STATUS_OK)
        return console_error("%s", diag.message);
    if (history.count == 0)
        console_note("no pack is installed in %s", store);

    struct buffer out = {0}, path = {0};
    enum exit_code verdict = EXIT_DONE;
    for (size_t i = 0; i < history.count; i++) {
        buffer_clear(&path);
        bool is_usable = pack_store_check(store, &site->keys, &history.packs[i], &path, &diag) == STATUS_OK;
        add_list_row(&out, wants_json(arguments), &history.packs[i], i == 0, is_usable ? NULL : diag.message);
        if (i == 0 && !is_usable)
            verdict = EXIT_CHECK_FAILED;
    }
    buffer_release(&path);
    return print(&out) == EXIT_DONE ? verdict : EXIT_UNUSABLE;
}

static enum exit_code run_verify(const struct arguments *arguments)
{
    return with_site(arguments, true, verify);
}

static enum exit_code run_change(const struct arguments *arguments)
{
    return with_site(arguments, true, change_active);
}

static enum exit_code run_list(const struct arguments *arguments)
{
    return with_site(arguments, false, list);
}

static const struct option_spec format_options[] = {
    {"format", "text|json", "How to print the result; default text"},
    {0},
};

static const struct option_spec password_options[] = {
    {"password-file", "FILE", "The secret key's password is the first line of this file, or of - for standard input"},
    {0},
};

static const struct option_spec build_options[] = {
    {"key", "NAME.key", "The secret key to sign with"},
    {"name", "NAME", "The pack's name, which stays the same from version to version"},
    {"version", "VERSION", "Numbers joined by dots or dashes, as in 1.4.2"},
    {"output", "PACK.zip", "The file to write", OUTPUT_PACK},
    {"min-engine", "VERSION", "The oldest procwake that may install it; default this one"},
    {"strict", NULL, "Fail even for a rule that only waits for a site's placeholder"},
    {0},
};

static const struct option_spec site_options[] = {
    {"key", "NAME.pub", "Accept only this public key; repeatable"},
    {"data-dir", "FOLDER", "The data folder, which holds keys/ and packs/"},
    {0},
};

static const struct option_spec install_options[] = {
    {"force", NULL, "Accept an older pack, another name, or broken rules that its publisher knew of"},
    {"strict", NULL, "Fail even for a rule that only waits for a site's placeholder"},
    {0},
};

static const struct command keygen_command = {
    .name = "keygen",
    .operands = "NAME",
    .summary = "Make a signing key, NAME.key, and its public half, NAME.pub",
    .least_operands = 1,
    .most_operands = 1,
    .options = {password_options, format_options},
    .run = run_keygen,
};

static const struct command build_command = {
    .name = "build",
    .operands = "RULES...",
    .summary = "Sign rule files, folders or .zip files into one pack",
    .details = "Example:\n  procwake pack build --key site.key --name site --version 1.0 --output site-1.0.zip rules",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .options = {build_options, password_options, format_options},
    .run = run_build,
};

static const struct command verify_command = {
    .name = "verify",
    .operands = "PACK.zip",
    .summary = "Check that a trusted key signed a pack, and that nothing in it has changed",
    .least_operands = 1,
    .most_operands = 1,
    .options = {site_options, format_options},
    .run = run_verify,
};

static const struct command install_command = {
    .name = "install",
    .operands = "PACK.zip",
    .summary = "Verify and compile a pack, then make it this machine's active one",
    .details = "If the folder keys/ is empty, a key that is given with --key is added to it.",
    .least_operands = 1,
    .most_operands = 1,
    .options = {site_options, install_options, format_options},
    .run = run_change,
};

static const struct command rollback_command = {
    .name = "rollback",
    .operands = "",
    .summary = "Go back to the pack that was active before",
    .options = {site_options, format_options},
    .run = run_change,
};

static const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "Verify and show the active pack and the earlier ones",
    .options = {site_options, format_options},
    .run = run_list,
};

static const struct command *const subcommands[] = {
    &keygen_command, &build_command, &verify_command, &install_command, &rollback_command, &list_command, NULL,
};

const struct command command_pack = {
    .name = "pack",
    .order = 80,
    .summary = "Build, verify and install signed rule packs",
    .subcommands = subcommands,
};
