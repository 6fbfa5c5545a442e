/* Trust rests only on what an ordinary user cannot forge: a path in a protected folder or a valid signature, together
 * with a system account or a system parent. A name never earns it, and a name alone can only end it. */
#include "engine/lineage/trust.h"

#include "core/event/command_line.h"

/* Folders, at the top of a drive, that hold installed software and Windows' updates. */
static const char *const installed_folders[] = {
    "Program Files\\",
    "Program Files (x86)\\",
    "ProgramData\\Microsoft\\Windows Defender\\",
    "ProgramData\\Microsoft\\Windows Defender Advanced Threat Protection\\",
    "Windows\\CCM\\",
    "Windows\\ccmsetup\\",
    "Windows\\servicing\\",
    "Windows\\SoftwareDistribution\\",
    "Windows\\System32\\DriverStore\\",
    "Windows\\UUS\\",
    "Windows\\SystemTemp\\",
    "$WINDOWS.~BT\\",
    "$WinREAgent\\",
    "WindowsAzure\\",
    "Packages\\Plugins\\",
};

/* Configuration Manager lets users write to these. */
static const char *const writable_folders[] = {
    "Windows\\CCM\\Inventory\\",
    "Windows\\CCM\\Logs\\",
    "Windows\\CCM\\SystemTemp\\AppVTempData\\",
    "Windows\\CCM\\Temp\\",
};

/* Of scripts that no user can have written. */
static const char *const script_folders[] = {
    "Program Files\\",
    "Program Files (x86)\\",
    "ProgramData\\Microsoft\\Windows Defender Advanced Threat Protection\\",
    "Windows\\CCM\\",
    "Windows\\System32\\WindowsPowerShell\\",
    "Windows\\SysWOW64\\WindowsPowerShell\\",
};

static const char servicing_programs[] =
    "msiexec poqexec drvinst wuauclt mpsigstub mrt compattelrunner omadmclient deviceenroller";

/* These do what a user, a visitor or a script tells them, so trust neither starts at them nor passes through them. */
static const char open_programs[] = "explorer sshd w3wp httpd nginx php-cgi sqlservr umworkerprocess java javaw";

/* These are installed, but a service that consists of one runs whatever it was pointed at. */
static const char runtimes[] = "pwsh python pythonw node dotnet perl ruby bash nssm msbuild csi fsi git";

static bool is_below(struct text path, const char *folder)
{
    return text_starts_with(text_skip(path, 1), TEXT_OF(":\\")) &&
           text_starts_with_nocase(text_skip(path, 3), text_from(folder)) &&
           text_find(path, TEXT_OF("\\..")) == TEXT_NOT_FOUND;
}

/* Some folders below System32 are writable, so the program must lie in System32 itself. */
static bool is_windows_program(struct text path, const char *stems)
{
    return (is_below(path, "Windows\\System32\\") || is_below(path, "Windows\\SysWOW64\\")) &&
           path.size - text_file_name(path).size == strlen("C:\\Windows\\System32\\") && program_is_one_of(path, stems);
}

static bool is_below_one_of(struct text path, const char *const *folders, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_below(path, folders[i]))
            return true;
    return false;
}

static bool is_protected_by(struct text path, const char *const *folders, size_t count)
{
    return is_below_one_of(path, folders, count) &&
           !is_below_one_of(path, writable_folders, COUNT_OF(writable_folders));
}

static bool is_installed(const struct process_node *node)
{
    if (is_protected_by(node->process.image, installed_folders, COUNT_OF(installed_folders)))
        return true;
    /* Microsoft also signs the shells, and the tools that run one as a service. */
    struct text signer = trust_signer(node);
    return signer.data && !text_starts_with_nocase(signer, TEXT_OF("Microsoft"));
}

static bool has_integrity(const struct process *process, const char *levels)
{
    return process && word_is_one_of(process->integrity_level, levels);
}

/* Where its start is not in the trace, its account or its child's integrity level tells. */
static bool runs_as_system(const struct process *process, const struct process *child)
{
    if (process->integrity_level.data)
        return has_integrity(process, "System");
    return text_starts_with_nocase(process->user, TEXT_OF("NT AUTHORITY\\")) || has_integrity(child, "System") ||
           (process->parent && is_windows_program(process->parent->image, "services"));
}

static bool was_started_by_windows(const struct process *process)
{
    const struct process *parent = process->parent;
    return !parent || !parent->image.data || is_windows_program(parent->image, "services svchost taskeng winlogon");
}

static bool is_group_policy(const struct process *process)
{
    if (is_windows_program(process->image, "gpscript"))
        return has_integrity(process, "System") ||
               (process->parent && is_windows_program(process->parent->image, "svchost winlogon"));
    return is_windows_program(process->image, "svchost") && has_integrity(process, "System") &&
           text_find_nocase(process->command_line, TEXT_OF(" gpsvc")) != TEXT_NOT_FOUND;
}

/* Any user can hand Windows Installer a package, whose actions then run with that user's rights. */
static bool is_servicing(const struct process *process, const struct process *actor)
{
    bool is_worker = is_below(process->image, "Windows\\WinSxS\\") && program_is_one_of(process->image, "tiworker");
    return (is_worker || is_windows_program(process->image, servicing_programs)) &&
           !has_integrity(process, "Low Medium High") && !has_integrity(actor, "Low Medium");
}

static bool is_runtime(const struct process *process)
{
    return program_is_one_of(process->image, runtimes);
}

static bool is_installed_service(const struct process_node *node, const struct process *child)
{
    const struct process *process = &node->process;
    return runs_as_system(process, child) && was_started_by_windows(process) && is_installed(node) &&
           !node_has_trait(node, TRAIT_RUNTIME, is_runtime);
}

static bool is_open(const struct process *process)
{
    struct text image = process->image;
    return program_is_one_of(image, open_programs) || text_starts_with_nocase(program_stem(image), TEXT_OF("tomcat"));
}

static bool has_spoofed_parent(const struct process_node *node)
{
    struct text creator = node->details[DETAIL_CREATOR_IMAGE];
    return creator.data && node->process.parent &&
           !text_equals_nocase(text_file_name(creator), text_file_name(node->process.parent->image));
}

const struct process_node *trust_find(const struct process_node *node)
{
    const struct process *actor = &node->process, *child = NULL;
    for (size_t depth = 0; node && depth <= ANCESTRY_DEPTH_LIMIT; depth++, node = node_parent(node)) {
        const struct process *process = &node->process;
        if (node_has_trait(node, TRAIT_OPEN, is_open) || has_spoofed_parent(node))
            return NULL;
        if (is_installed_service(node, child) || is_servicing(process, actor) || is_group_policy(process))
            return node;
        child = process;
    }
    return NULL;
}

/* Here no account vouches for the path, so it must be one that a user cannot create. */
bool trust_covers_script(struct text path)
{
    return is_protected_by(path, script_folders, COUNT_OF(script_folders)) && ascii_lower(path.data[0]) == 'c';
}

struct text trust_signer(const struct process_node *node)
{
    bool is_valid = text_equals_nocase(node->details[DETAIL_SignatureStatus], TEXT_OF("Valid"));
    return is_valid ? node->details[DETAIL_Signature] : TEXT_ABSENT;
}
