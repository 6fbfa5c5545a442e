/* Hives and their transaction logs, searched as an inventory does. The input is read as a hive, as a log, as the saved
 * state of an inventory, and as changes to a sound hive. */
#include "core/formats/registry/base_block.h"
#include "core/formats/registry/hive.h"
#include "core/formats/registry/transaction_log.h"
#include "engine/inventory/comparison.h"
#include "engine/inventory/keys.h"
#include "tests/support/hive_writer.h"

#define TASKS "Microsoft\\Windows NT\\CurrentVersion\\Schedule\\TaskCache\\"
#define SIX(key) key "a\n" key "b\n" key "c\n" key "d\n" key "e\n" key "f\n"
#define ENOUGH_TO_INDEX SIX("A") SIX("B") SIX("C") SIX("D") SIX("E") SIX("F")
#define SOUND_HIVE                                                                                                     \
    "Microsoft\\Windows\\CurrentVersion\\Run|a|b.exe\n" TASKS "Tree\\x\\y|Id|{1}\n" TASKS                              \
    "Tasks\\{1}|Actions|hex:0100666600000000020000007800\n"                                                            \
    "Select|Current|dword:1\nControlSet001\\Services\\a|ImagePath|list:b;c\nControlSet001\\Services\\b|Type|dword:1"

static void search(struct text bytes, struct comparison *comparison)
{
    struct inventory *inventory = inventory_new();
    struct machine machine = {.inventory = inventory};
    struct hive *hive;
    if (hive_open(bytes, "hive", inventory_reporter(inventory), &hive, NULL) == STATUS_OK) {
        struct registry_key root = hive_root(hive);
        machine_use_software(&machine, &root);
        machine.host = keys_host_name(&root, &machine.arena);
        for (enum hive_role role = 0; role < HIVE_OTHER; role++)
            keys_take(&machine, &root,
                      (struct hive_scope){.role = role, .user = hive_original_path(hive, &machine.arena)});
    }
    UNUSED bool is_kept = comparison_update(comparison, inventory);
    hive_close(hive);
    machine_release(&machine);
    inventory_free(inventory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct text input = {(const char *)data, size};
    struct comparison comparison = comparison_empty();
    struct buffer hive = {0};
    UNUSED bool is_loaded = comparison_load(&comparison, input);
    search(input, &comparison);

    hive_write(&hive, TEXT_OF(ENOUGH_TO_INDEX SOUND_HIVE), 2);
    hive_set_sequence(&hive, 2, 1);
    for (size_t i = 0; i + 3 <= size && !base_block_recognise(input); i += 3)
        hive.data[4 + (size_t)(data[i] | data[i + 1] << 8) % (hive.size - 4)] = (char)data[i + 2];
    UNUSED enum status status = transaction_logs_apply(&hive, "hive", &(struct transaction_log){"log", input}, 1, NULL);
    search(buffer_text(&hive), &comparison);
    buffer_release(&hive);
    comparison_release(&comparison);
    return 0;
}
