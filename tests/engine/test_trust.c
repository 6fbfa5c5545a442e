/* TrustedBy, OriginSigner and CommandText. */
#include "tests/support/timeline.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// clang-format off
#define SYSTEM32 "C:\\Windows\\System32\\"
#define AGENT "C:\\Program Files\\Manage\\agent.exe"
#define START(pid, parent, image, level) \
    "0 process_creation ProcessId=" #pid "|ParentProcessId=" #parent "|IntegrityLevel=" #level "|Image=" image "\n"
#define MANAGER START(1, 0, SYSTEM32 "services.exe", System)
#define SHELL(parent, level) START(9, parent, SYSTEM32 "cmd.exe", level)
#define SIGNED(signer, status) "|Signature=" signer "|SignatureStatus=" status

static const struct {
    const char *name, *field, *script, *on_last_event;
} cases[] = {
    {"an installed service", "TrustedBy", MANAGER START(2, 1, AGENT, System) SHELL(2, System), AGENT},
    {"its work in a user's session", "TrustedBy", MANAGER START(2, 1, AGENT, System) SHELL(2, Medium), AGENT},
    {"one that started before the trace", "TrustedBy", START(9, 2, "cmd.exe|ParentImage=" AGENT, System), AGENT},
    {"an unseen parent of a user's process", "TrustedBy", START(9, 2, "cmd.exe|ParentImage=" AGENT, High), "-"},
    {"an installed program that a user runs", "TrustedBy", START(2, 0, AGENT, High) SHELL(2, System), "-"},
    {"one that a SYSTEM shell runs", "TrustedBy",
     START(1, 0, SYSTEM32 "cmd.exe", System) START(2, 1, AGENT, System) SHELL(2, System), "-"},
    {"a folder named like an installed one", "TrustedBy",
     MANAGER START(2, 1, "C:\\Temp\\Program Files\\a.exe", System) SHELL(2, System), "-"},
    {"a path that climbs out", "TrustedBy",
     MANAGER START(2, 1, "C:\\Program Files\\..\\a.exe", System) SHELL(2, System), "-"},
    {"a server", "TrustedBy",
     MANAGER START(2, 1, "C:\\Program Files\\Db\\sqlservr.exe", System) SHELL(2, System), "-"},
    {"a runtime", "TrustedBy",
     MANAGER START(2, 1, "C:\\Program Files\\nodejs\\node.exe", System) SHELL(2, System), "-"},
    {"a build tool as a service", "TrustedBy",
     MANAGER START(2, 1, "C:\\Program Files\\MSBuild\\MSBuild.exe", System) SHELL(2, System), "-"},
    {"a desktop that an agent restarted", "TrustedBy",
     START(2, 0, AGENT, System) START(3, 2, "C:\\Windows\\explorer.exe", Medium) SHELL(3, Medium), "-"},
    {"a spoofed parent", "TrustedBy",
     START(2, 0, AGENT, System) START(3, 0, "C:\\Temp\\a.exe", High) START(9, 2, "cmd.exe|CreatorProcessId=3", System),
     "-"},
    {"a signed service elsewhere", "TrustedBy",
     MANAGER START(2, 1, "C:\\Agent\\a.exe" SIGNED("Example Ltd", "Valid"), System) SHELL(2, System),
     "C:\\Agent\\a.exe"},
    {"one whose signature is bad", "TrustedBy",
     MANAGER START(2, 1, "C:\\Agent\\a.exe" SIGNED("Example Ltd", "Invalid"), System) SHELL(2, System), "-"},
    {"one that Microsoft signed", "TrustedBy",
     MANAGER START(2, 1, "C:\\Windows\\a.exe" SIGNED("Microsoft Corporation", "Valid"), System) SHELL(2, System), "-"},
    {"Windows Installer", "TrustedBy",
     START(2, 0, SYSTEM32 "msiexec.exe", System) SHELL(2, High), SYSTEM32 "msiexec.exe"},
    {"a user's package", "TrustedBy", START(2, 0, SYSTEM32 "msiexec.exe", System) SHELL(2, Medium), "-"},
    {"a writable folder below System32", "TrustedBy",
     START(2, 0, SYSTEM32 "Tasks\\msiexec.exe", System) SHELL(2, System), "-"},
    {"a policy's script", "TrustedBy",
     START(1, 0, SYSTEM32 "svchost.exe", System) START(2, 1, SYSTEM32 "gpscript.exe", Medium) SHELL(2, Medium),
     SYSTEM32 "gpscript.exe"},
    {"the script host run by hand", "TrustedBy",
     START(1, 0, SYSTEM32 "cmd.exe", High) START(2, 1, SYSTEM32 "gpscript.exe", High) SHELL(2, High), "-"},
    {"an installed script", "TrustedBy", "0 ps_script Path=C:\\Program Files\\A\\a.ps1\n", "C:\\Program Files\\A\\a.ps1"},
    {"a script on a mounted image", "TrustedBy", "0 ps_script Path=E:\\Program Files\\A\\a.ps1\n", "-"},
    {"a management agent's script", "TrustedBy", "0 ps_script Path=C:\\Windows\\CCM\\SystemTemp\\a.ps1\n",
     "C:\\Windows\\CCM\\SystemTemp\\a.ps1"},
    {"one in a folder of that agent's that users write to", "TrustedBy",
     "0 ps_script Path=C:\\Windows\\CCM\\Temp\\a.ps1\n", "-"},
    {"a service there", "TrustedBy", MANAGER START(2, 1, "C:\\Windows\\CCM\\Logs\\a.exe", System) SHELL(2, System), "-"},
    {"the signer behind a helper", "OriginSigner",
     START(2, 0, "a.exe" SIGNED("Example Ltd", "Valid"), Medium) START(3, 2, SYSTEM32 "reg.exe", Medium), "Example Ltd"},
    {"no signer without a valid signature", "OriginSigner",
     START(2, 0, "a.exe" SIGNED("Example Ltd", "Expired"), Medium), "-"},
    {"a start's text", "CommandText", "0 process_creation ProcessId=1|CommandLine=a -x\n", "a -x"},
    {"a script block's text", "CommandText", "0 ps_script ScriptBlockText=Get-Date\n", "Get-Date"},
    {"no text on other events", "CommandText",
     "0 process_creation ProcessId=1|CommandLine=a -x\n1 file_event ProcessId=1|TargetFilename=f\n", "-"},
};
// clang-format on

static void gives_each_case_its_value(UNUSED void **state)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct timeline timeline;
        timeline_open(&timeline, NULL, cases[i].field);
        timeline_play(&timeline, cases[i].script);
        struct text found = buffer_text(&timeline.last);
        if (!text_equals(found, text_from(cases[i].on_last_event)))
            fail_msg("%s: %.*s", cases[i].name, TEXT_ARGS(found));
        timeline_close(&timeline);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(gives_each_case_its_value)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
