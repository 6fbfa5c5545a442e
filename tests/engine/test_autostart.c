/* Autostart events, and the tie from a later start back to its entry. */
#include "tests/support/timeline.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

struct example {
    const char *name, *fields, *script, *expected;
};

// clang-format off
static const struct example acts[] = {
    {"registry locations", "AutostartKind",
     "0 registry_set TargetObject=HKLM\\SOFTWARE\\WOW6432Node\\Microsoft\\Windows\\CurrentVersion\\RUN\\a\\b|Details=x\n"
     "0 registry_set TargetObject=HKLM\\SOFTWARE\\Microsoft\\Windows NT\\CurrentVersion\\Winlogon\\Shell|Details=x\n"
     "0 registry_set TargetObject=?\\CurrentVersion\\Image File Execution Options\\a.exe\\Debugger|Details=x\n"
     "0 registry_set TargetObject=\\REGISTRY\\USER\\S-1_Classes\\CLSID\\{1}\\InprocServer32\\|Details=x\n"
     "0 registry_set TargetObject=HKLM\\System\\ControlSet001\\Control\\Session Manager\\BootExecute|Details=x\n"
     "0 registry_set TargetObject=HKLM\\System\\CurrentControlSet\\Control\\Lsa\\Security Packages|Details=Binary Data\n"
     "0 registry_set TargetObject=HKLM\\Software\\Microsoft\\Windows NT\\CurrentVersion\\AppCompatFlags\\Custom\\a.exe\\{1}.sdb\n",
     "+1 run_key\n"
     "+2 logon_hook\n"
     "+3 ifeo\n"
     "+4 com_hijack\n"
     "+5 boot_execute\n"
     "+6 dll_load_point\n"
     "+7 shim\n"},
    {"near misses", "AutostartKind",
     "0 registry_set TargetObject=HKLM\\Software\\Microsoft\\Windows\\CurrentVersion\\Run|Details=x\n"
     "0 registry_set TargetObject=HKLM\\Software\\Microsoft\\Windows\\CurrentVersion\\Explorer\\RunMRU\\a|Details=x\n"
     "0 registry_set TargetObject=HKLM\\Software\\Classes\\CLSID\\{1}\\InprocServer32\\(Default)|Details=x\n"
     "0 registry_set TargetObject=HKLM\\System\\CurrentControlSet\\Services\\a\\Start|Details=DWORD (0x00000002)\n"
     "0 registry_delete EventType=DeleteKey|TargetObject=HKU\\S-1_Classes\\CLSID\\{2}\\InprocServer32\n"
     "0 file_event TargetFilename=C:\\ProgramData\\Microsoft\\Windows\\Start Menu\\Programs\\Startup\\desktop.ini\n"
     "0 process_creation Image=sc.exe|CommandLine=sc config a start= auto\n"
     "0 process_creation Image=schtasks.exe|CommandLine=schtasks /query /tn a\n",
     ""},
    {"command lines", "AutostartKind AutostartName AutostartCommand",
     "0 process_creation Image=sc.exe|CommandLine=sc \\\\srv create a binPath= \"b.exe -c \\\"d\\\"\"\n"
     "0 process_creation Image=sc.exe|CommandLine=sc config e binpath=\"f g.exe\"\n"
     "0 process_creation Image=schtasks.exe|CommandLine=\"C:\\a b\\schtasks\" -Create /TR h.exe /tn \"i j\"\n"
     "0 process_creation Image=at.exe|CommandLine=at 13:20 /interactive k.exe -l\n"
     "0 process_creation Image=bitsadmin.exe|CommandLine=bitsadmin /SetNotifyCmdLine job m.exe NULL\n"
     "0 process_creation Image=reg.exe|CommandLine=reg add HKEY_CURRENT_USER\\Environment /v UserInitMprLogonScript /d n.bat\n"
     "0 process_creation Image=bitsadmin.exe|CommandLine=bitsadmin /complete job\n",
     "+1 service;a;b.exe -c \"d\"\n"
     "+2 service;e;f g.exe\n"
     "+3 scheduled_task;\\i j;h.exe\n"
     "+4 scheduled_task;\\At 13:20;k.exe -l\n"
     "+5 bits_job;job;m.exe\n"
     "+6 logon_hook;HKCU\\Environment\\UserInitMprLogonScript;n.bat\n"
     "~7 bits_job;job;m.exe\n"},
    {"one service in four records, and its requester", "AutostartName OriginImage",
     "0 sysmon:1 ProcessGuid=B|Image=C:\\Windows\\System32\\sc.exe|CommandLine=sc create a binPath= b.exe|ParentProcessGuid=A|ParentImage=w\n"
     "5 sysmon:13 ProcessGuid=S|Image=services.exe|TargetObject=HKLM\\System\\CurrentControlSet\\Services\\a\\ImagePath|Details=b.exe\n"
     "6 security:4697 ServiceName=a|ServiceFileName=b.exe\n"
     "7 system:7045 ServiceName=Display name|ImagePath=b.exe\n",
     "+1 a;w\n"},
    {"a broker is not the actor", "AutostartName Image",
     "5 sysmon:13 ProcessGuid=S|Image=services.exe|TargetObject=HKLM\\System\\CurrentControlSet\\Services\\a\\ImagePath|Details=b.exe\n",
     "+1 a;-\n"},
    {"two acts in one kind of record", "AutostartCommand",
     "0 system:7045 ServiceName=a|ImagePath=b.exe\n"
     "9 system:7045 ServiceName=a|ImagePath=c.exe\n",
     "+1 b.exe\n"
     "+2 c.exe\n"},
    {"one act in two logs whose skew is learnt between them", "AutostartName",
     "0 security:4688 NewProcessId=0x10|ProcessId=0x8|NewProcessName=sc.exe|CommandLine=sc create a binPath= b.exe\n"
     "57600000 sysmon:1 ProcessGuid=A|ProcessId=16|ParentProcessId=8|Image=sc.exe|CommandLine=sc create a binPath= b.exe\n",
     "+2 a\n"},
    {"a Run value has a name of its own", "AutostartName AutostartLocation",
     "0 registry_set TargetObject=HKLM\\CurrentVersion\\Run\\a|Details=b.exe\n",
     "+1 a;HKLM\\CurrentVersion\\Run\\a\n"},
    {"reg.exe's HKCU is the registry's HKU", "AutostartCommand AutostartAgeMs",
     "0 process_creation Image=reg.exe|CommandLine=reg add HKCU\\Software\\Microsoft\\Windows\\CurrentVersion\\Run /v a /d b.exe\n"
     "5 registry_set TargetObject=HKU\\S-1\\Software\\Microsoft\\Windows\\CurrentVersion\\Run\\a|Details=b.exe\n"
     "900 registry_delete EventType=DeleteValue|TargetObject=HKU\\S-1\\Software\\Microsoft\\Windows\\CurrentVersion\\Run\\a\n",
     "+1 b.exe;-\n"
     "~3 b.exe;900\n"},
    {"a task's file waits for its command", "AutostartKind AutostartName AutostartCommand",
     "0 sysmon:11 ProcessGuid=S|Image=svchost.exe|TargetFilename=C:\\Windows\\System32\\Tasks\\a\\b\n"
     "9 security:4698 TaskName=\\a\\b|TaskContent=<Exec id=\"x\"><Command>c.exe</Command><Arguments>d &amp;&gt; e</Arguments></Exec>\n",
     "+1 scheduled_task;\\a\\b;c.exe d &> e\n"},
    {"a task whose command never comes", "AutostartName AutostartCommand",
     "0 taskscheduler:106 TaskName=\\a\n"
     "1 taskscheduler:141 TaskName=\\a\n"
     "2 taskscheduler:106 TaskName=\\b\n",
     "+1 \\a;-\n"
     "~2 \\a;-\n"
     "+3 \\b;-\n"},
    {"a removal names the writer", "AutostartWriter AutostartAgeMs",
     "0 file_event ProcessId=1|Image=w|TargetFilename=C:\\U\\Start Menu\\Programs\\Startup\\a.lnk\n"
     "70 file_delete ProcessId=2|Image=x|TargetFilename=C:\\U\\Start Menu\\Programs\\Startup\\a.lnk\n",
     "+1 -;-\n"
     "~2 w;70\n"},
    {"a WMI subscription", "AutostartKind AutostartName AutostartCommand",
     "0 sysmon:20 Operation=Created|Name= \"a\"|Destination= \"C:\\\\b.exe\"\n"
     "1 sysmon:21 Operation=Created|Consumer= \"\\\\\\\\.\\\\ROOT\\\\subscription:CommandLineEventConsumer.Name=\\\"a\\\"\"\n"
     "2 wmi:5861 CONSUMER=CommandLineEventConsumer=\"a\"\n"
     "3 wmi:5861 CONSUMER=NTEventLogEventConsumer=\"SCM Event Log Consumer\"\n",
     "+1 wmi_subscription;a;C:\\b.exe\n"},
    {"a consumer is judged by its class, and its command is read whole", "AutostartName AutostartCommand",
     "0 wmi:5861 CONSUMER=CommandLineEventConsumer=\"NTEventLogEventConsumer\"|PossibleCause=CommandLineTemplate = \"a \\\"b\\\"; c\\\\\"; Name = \"d\";\n"
     "1 sysmon:21 Operation=Created|Consumer= \"\\\\\\\\.\\\\ROOT\\\\subscription:NTEventLogEventConsumer.Name=\\\"e\\\"\"\n",
     "+1 NTEventLogEventConsumer;a \"b\"; c\\\n"},
    {"only a document's lock file is passed over", "AutostartName",
     "0 file_event TargetFilename=C:\\U\\Start Menu\\Programs\\Startup\\~$a.exe\n"
     "0 file_event TargetFilename=C:\\U\\Start Menu\\Programs\\Startup\\~$b.docx\n",
     "+1 ~$a.exe\n"},
    {"a folder that anyone can make holds no installed module", "AutostartName",
     "0 powershell:4104 ScriptBlockText=function f { New-Service a b.exe }|Path=C:\\Program Files2\\m.psm1\n",
     "+1 a\n"},
    {"nor does a mounted image", "AutostartName",
     "0 powershell:4104 ScriptBlockText=function f { New-Service a b.exe }|Path=E:\\Program Files\\m.psm1\n",
     "+1 a\n"},
    {"a comment is no action of a task", "AutostartCommand",
     "0 security:4698 TaskName=\\a|TaskContent=<Task><Data><!-- <Exec><Command>b</Command></Exec> --></Data><Actions><Exec><Command>c</Command></Exec></Actions></Task>\n",
     "+1 c\n"},
    {"a different command is a different act, whatever records it", "AutostartCommand",
     "0 system:7045 ServiceName=a|ImagePath=b.exe\n"
     "20000 process_creation Image=sc.exe|CommandLine=sc config a binPath= c.exe\n",
     "+1 b.exe\n"
     "+2 c.exe\n"},
    {"made again after its removal", "AutostartName",
     "0 system:7045 ServiceName=a|ImagePath=b.exe\n"
     "1000 process_creation Image=sc.exe|CommandLine=sc delete a\n"
     "9000 security:4697 ServiceName=a|ServiceFileName=b.exe\n",
     "+1 a\n"
     "~2 a\n"
     "+3 a\n"},
    {"a broker's write waits for the requester", "AutostartCommand Image",
     "0 sysmon:1 ProcessGuid=W|ProcessId=8|Image=w\n"
     "5 sysmon:13 ProcessGuid=S|Image=services.exe|TargetObject=HKLM\\System\\CurrentControlSet\\Services\\a\\ImagePath|Details=%%TEMP%%\\b.exe\n"
     "6 security:4697 ServiceName=a|ServiceFileName=%TEMP%\\b.exe|ClientProcessId=8\n",
     "+2 %TEMP%\\b.exe;w\n"},
    {"a display name and a key name are one service", "AutostartAgeMs",
     "0 system:7045 ServiceName=Display name|ImagePath=b.exe\n"
     "5 security:4697 ServiceName=a|ServiceFileName=b.exe\n"
     "900 process_creation Image=sc.exe|CommandLine=sc delete a\n",
     "+1 -\n"
     "~3 900\n"},
    {"two users' entries are apart", "AutostartCommand",
     "0 registry_set TargetObject=HKU\\S-1\\CurrentVersion\\Run\\a|Details=b.exe\n"
     "900 registry_delete EventType=DeleteValue|TargetObject=HKU\\S-2\\CurrentVersion\\Run\\a\n",
     "+1 b.exe\n"
     "~2 -\n"},
    {"a removal knows nothing of a later entry", "AutostartWriter",
     "0 autostart_remembered AutostartKind=service|AutostartName=s|AutostartCommand=a.exe|AutostartWriter=w|AutostartTime=2026-01-02\n"
     "0 process_creation Image=sc.exe|CommandLine=sc delete s\n",
     "~2 -\n"},
    {"a later entry is not known yet", "AutostartName",
     "0 autostart_remembered AutostartKind=bits_job|AutostartName=j|AutostartCommand=a.exe|AutostartTime=2026-01-02\n"
     "0 process_creation Image=bitsadmin.exe|CommandLine=bitsadmin /cancel j\n",
     ""},
    {"every action of a task", "AutostartCommand",
     "9 security:4698 TaskName=\\a|TaskContent=<Exec><Command>b</Command></Exec><Exec><Command>c</Command></Exec>\n",
     "+1 b\n"
     "c\n"},
    {"an audited registry value", "AutostartName",
     "0 security:4657 ObjectName=\\REGISTRY\\MACHINE\\Microsoft\\NetSh|ObjectValueName=a|NewValue=a.dll\n",
     "+1 HKLM\\Microsoft\\NetSh\\a\n"},
    {"a shell's text gives way to the tool that it starts", "AutostartLocation AutostartSource Image",
     "0 sysmon:1 ProcessGuid=A|Image=cmd.exe|CommandLine=cmd /c reg add HKCU\\CurrentVersion\\Run /v a /d %%TEMP%%\\b.exe\n"
     "9 sysmon:1 ProcessGuid=B|Image=reg.exe|CommandLine=reg add HKCU\\CurrentVersion\\Run /v a /d C:\\T\\b.exe\n"
     "20 sysmon:13 ProcessGuid=B|TargetObject=HKU\\S-1\\CurrentVersion\\Run\\a|Details=C:\\T\\b.exe\n",
     "+2 HKCU\\CurrentVersion\\Run\\a;tool;reg.exe\n"},
    {"a record fills in what a script left unknown", "AutostartName AutostartCommand AutostartUnknown Image",
     "0 sysmon:1 ProcessGuid=A|ProcessId=8|Image=powershell.exe|CommandLine=powershell New-Service $a (\"'b.exe '\"+$c)\n"
     "900 powershell:4104 Execution_ProcessID=8|ScriptBlockText=New-Service $a ('b.exe '+$c)\n"
     "30000 security:4697 ServiceName=s|ServiceFileName=b.exe -d\n"
     "30001 powershell:4103 Payload=CommandInvocation(New-Service): \"New-Service\"\n",
     "+3 s;b.exe -d;-;powershell.exe\n"},
    {"a pipeline's line that changed nothing hides no later act", "AutostartName",
     "0 powershell-classic:800 Data=\tCommandLine=& $a\n"
     "900000 powershell-classic:800 Data=\tCommandLine=New-Service b b.exe\n"
     "1800000 powershell-classic:800 Data=\tCommandLine=& $a|Data=CommandInvocation(Remove-Service): x|"
     "Data=ParameterBinding(Remove-Service): name=\"Name\"; value=\"b\"\n"
     "2700000 powershell-classic:800 Data=\tCommandLine=New-Service b b.exe\n",
     "+2 b\n"
     "~3 b\n"
     "+4 b\n"},
    {"a script fills in what the scheduler's records lack", "AutostartCommand AutostartSource Image",
     "0 sysmon:1 ProcessGuid=A|Image=powershell.exe|CommandLine=powershell Register-ScheduledTask a -Action (New-ScheduledTaskAction b.exe)\n"
     "900 sysmon:11 ProcessGuid=S|Image=svchost.exe|TargetFilename=C:\\Windows\\System32\\Tasks\\a\n"
     "901 taskscheduler:106 TaskName=\\a\n",
     "+2 b.exe;file;powershell.exe\n"},
    {"a task from a file waits for its command, and keeps its process", "AutostartCommand Image",
     "0 sysmon:1 ProcessGuid=A|Image=schtasks.exe|CommandLine=schtasks /create /tn a /xml a.xml\n"
     "9 security:4698 TaskName=\\a|TaskContent=<Exec><Command>b.exe</Command></Exec>\n",
     "+1 b.exe;schtasks.exe\n"},
    {"the scheduler's log of a run names a new task's program", "AutostartCommand AutostartUnknown",
     "0 taskscheduler:106 TaskName=\\a\n"
     "900 taskscheduler:200 TaskName=\\a|ActionName=b.exe\n",
     "+1 b.exe;command\n"},
    {"a script that comes after the record is no second act", "AutostartSource",
     "0 sysmon:13 TargetObject=HKU\\S-1\\CurrentVersion\\Run\\a|Details=b.exe\n"
     "9 powershell:4104 ScriptBlockText=sp HKCU:\\CurrentVersion\\Run a $b\n",
     "+1 registry\n"},
    {"a harmless script hides no other command", "AutostartCommand",
     "0 powershell:4104 ScriptBlockText=sp HKCU:\\CurrentVersion\\Run a b.exe\n"
     "9 sysmon:13 TargetObject=HKU\\S-1\\CurrentVersion\\Run\\a|Details=c.exe\n",
     "+1 b.exe\n"
     "+2 c.exe\n"},
    {"nor does a variable in a tool's command", "AutostartCommand",
     "0 process_creation Image=reg.exe|CommandLine=reg add HKLM\\CurrentVersion\\Run /v a /d \"b.exe %c%\"\n"
     "9 registry_set TargetObject=HKLM\\CurrentVersion\\Run\\a|Details=b.exe -d\n",
     "+1 b.exe %c%\n"
     "+2 b.exe -d\n"},
    {"a variable that is stored as it is", "AutostartCommand",
     "0 process_creation Image=reg.exe|CommandLine=reg add HKLM\\CurrentVersion\\Run /v a /d \"b.exe %c%\"\n"
     "9 registry_set TargetObject=HKLM\\CurrentVersion\\Run\\a|Details=b.exe %c%\n",
     "+1 b.exe %c%\n"},
    {"clearing up first does not remove what is set next", "AutostartCommand",
     "0 process_creation Image=cmd.exe|CommandLine=cmd /c sc delete a & sc create a binPath= b.exe\n"
     "9 system:7045 ServiceName=a|ImagePath=b.exe\n",
     "+2 b.exe\n"},
    {"a part of a script, or one function, may never have run", "AutostartName AutostartSource",
     "0 powershell:4104 MessageNumber=2|ScriptBlockText=New-Service a b.exe }\n"
     "0 powershell:4104 ScriptBlockText=function f { New-Service c d.exe }|Path=C:\\Program Files\\M\\m.psm1\n",
     "+1 a;function\n"},
    {"a control set by its number", "AutostartKind AutostartTechnique",
     "0 sysmon:13 TargetObject=HKLM\\System\\CurrentControlSet\\Control\\Print\\Monitors\\a\\Driver|Details=b.dll\n"
     "9 security:4657 ObjectName=\\REGISTRY\\MACHINE\\SYSTEM\\ControlSet001\\Control\\Print\\Monitors\\a|ObjectValueName=Driver|NewValue=b.dll\n",
     "+1 dll_load_point;T1547.010\n"},
    {"a command's key is redirected, but the two views are two entries", "AutostartSource",
     "0 sysmon:1 Image=reg.exe|CommandLine=reg add HKLM\\Software\\CurrentVersion\\Run /v a /d b.exe\n"
     "9 sysmon:13 TargetObject=HKLM\\SOFTWARE\\WOW6432Node\\CurrentVersion\\Run\\a|Details=b.exe\n"
     "20 sysmon:13 TargetObject=HKLM\\SOFTWARE\\WOW6432Node\\CurrentVersion\\Run\\c|Details=b.exe\n"
     "30 sysmon:13 TargetObject=HKLM\\SOFTWARE\\CurrentVersion\\Run\\c|Details=b.exe\n",
     "+1 tool\n"
     "+3 registry\n"
     "+4 registry\n"},
    {"a renamed tool", "AutostartName",
     "0 sysmon:1 Image=a.exe|OriginalFileName=sc.exe|CommandLine=a create s binPath= b.exe\n"
     "0 sysmon:1 Image=a.exe|OriginalFileName=a.exe|CommandLine=a create t binPath= b.exe\n",
     "+1 s\n"},
    {"a moved Startup folder", "AutostartName",
     "0 registry_set TargetObject=HKU\\S-1\\CurrentVersion\\Explorer\\User Shell Folders\\Startup|Details=%USERPROFILE%\\My Start\n"
     "9 file_event TargetFilename=C:\\Users\\u\\My Start\\a.js\n"
     "9 file_event TargetFilename=C:\\Users\\u\\My Start 2\\b.js\n"
     "9 file_event TargetFilename=C:\\Users\\u\\My Start\\c\\d.js\n",
     "+1 Startup\n"
     "+2 a.js\n"},
    {"the machine's classes count only from a script, and old Sysmon's spelling", "AutostartCommand",
     "0 sysmon:13 Image=msiexec.exe|TargetObject=HKCR\\CLSID\\{1}\\InprocServer32\\(Default)|Details=a.dll\n"
     "0 sysmon:13 Image=reg.exe|TargetObject=HKCR\\CLSID\\{2}\\InprocServer32\\{Default}|Details=b.dll\n",
     "+2 b.dll\n"},
    {"audited files", "AutostartLocation",
     "0 security:5145 ShareLocalPath=\\??\\C:\\|RelativeTargetName=U\\Start Menu\\Programs\\Startup\\a.js|AccessMask=0x2\n"
     "0 security:5145 ShareLocalPath=\\??\\C:\\|RelativeTargetName=U\\Start Menu\\Programs\\Startup\\b.js|AccessMask=0x1\n"
     "0 security:4663 ObjectName=C:\\Windows\\System32\\sethc.exe|AccessMask=0x6\n"
     "0 bits-client:16403 LocalName=C:\\U\\Start Menu\\Programs\\Startup\\c.js\n",
     "+1 C:\\U\\Start Menu\\Programs\\Startup\\a.js\n"
     "+3 C:\\Windows\\System32\\sethc.exe\n"
     "+4 C:\\U\\Start Menu\\Programs\\Startup\\c.js\n"},
    {"what an inventory found is still news when a log shows it being set", "AutostartCommand",
     "0 autostart_found AutostartKind=service|AutostartLocation=a|AutostartCommand=b.exe\n"
     "9 system:7045 ServiceName=a|ImagePath=b.exe\n",
     "+2 b.exe\n"},
};

static const struct example starts[] = {
    {"after a reboot", "AutostartKind AutostartWriter AutostartAgeMs",
     "0 registry_set ProcessId=1|Image=w|TargetObject=HKLM\\CurrentVersion\\Run\\a|Details=%ProgramData%\\My App\\a.exe -x \"y\"\n"
     "3600000 boot BootTime=2026-01-01T00:59:00Z\n"
     "3600000 process_creation ProcessId=1|Image=C:\\ProgramData\\My App\\a.exe|CommandLine=\"C:\\ProgramData\\My App\\a.exe\"  -x y|ParentProcessId=2|ParentImage=explorer.exe\n",
     "run_key;w;3600000"},
    {"remembered from an earlier run", "AutostartName AutostartWriter AutostartAgeMs",
     "0 autostart_remembered AutostartKind=service|AutostartName=s|AutostartCommand=C:\\a.exe|AutostartWriter=w|AutostartTime=2025-12-31T23:59:59Z\n"
     "0 process_creation ProcessId=1|Image=C:\\a.exe|CommandLine=C:\\a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "s;w;1000"},
    {"a task that Windows has rewritten", "AutostartWriter AutostartAgeMs",
     "0 process_creation ProcessId=5|Image=C:\\Windows\\System32\\schtasks.exe|CommandLine=schtasks /create /tn t /tr \"'C:\\a b\\c.exe' -x\"|ParentProcessId=6|ParentImage=w\n"
     "100000 taskscheduler:140 TaskName=\\t\n"
     "200000 security:4702 TaskName=\\t|TaskContentNew=<Exec><Command>\"C:\\a b\\c.exe\"</Command><Arguments>-x</Arguments></Exec>\n"
     "300000 process_creation ProcessId=1|Image=C:\\a b\\c.exe|CommandLine=\"C:\\a b\\c.exe\" -x|ParentProcessId=2|ParentImage=svchost.exe\n",
     "w;300000"},
    {"another folder after a variable", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=%APPDATA%\\x\\a.exe\n"
     "9 process_creation ProcessId=1|Image=C:\\y\\a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "-"},
    {"an entry on another machine", "AutostartKind",
     "0 process_creation Image=sc.exe|CommandLine=sc \\\\srv create s binPath= a.exe\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "-"},
    {"not from that kind's launcher", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=cmd.exe\n"
     "9 process_creation ProcessId=1|Image=cmd.exe|CommandLine=cmd.exe|ParentProcessId=2|ParentImage=explorer.exe\n",
     "-"},
    {"with other arguments", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=cmd.exe /c a\n"
     "9 process_creation ProcessId=1|Image=cmd.exe|CommandLine=cmd.exe /c b|ParentProcessId=2|ParentImage=services.exe\n",
     "-"},
    {"from another folder", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=C:\\x\\a.exe\n"
     "9 process_creation ProcessId=1|Image=C:\\y\\a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "-"},
    {"after its removal", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=a.exe\n"
     "5 process_creation Image=sc.exe|CommandLine=sc delete s\n"
     "90000 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "-"},
    {"a script through its interpreter", "AutostartKind",
     "0 file_event TargetFilename=C:\\U\\Start Menu\\Programs\\Startup\\my job.bat\n"
     "9 process_creation ProcessId=1|Image=cmd.exe|CommandLine=cmd /c \"\"C:\\U\\Start Menu\\Programs\\Startup\\my job.bat\" \"|ParentProcessId=2|ParentImage=explorer.exe\n",
     "startup_folder"},
    {"one of Winlogon's list", "AutostartKind",
     "0 registry_set TargetObject=HKLM\\CurrentVersion\\Winlogon\\Shell|Details=explorer.exe, C:\\a.exe\n"
     "9 process_creation ProcessId=1|Image=C:\\a.exe|CommandLine=C:\\a.exe|ParentProcessId=2|ParentImage=userinit.exe\n",
     "logon_hook"},
    {"a debugger", "AutostartKind",
     "0 registry_set TargetObject=HKLM\\CurrentVersion\\Image File Execution Options\\osk.exe\\Debugger|Details=cmd.exe\n"
     "9 process_creation ProcessId=1|Image=C:\\Windows\\System32\\cmd.exe|CommandLine=cmd.exe \"C:\\Windows\\osk.exe\"\n",
     "ifeo"},
    {"the same program, not as a debugger", "AutostartKind",
     "0 registry_set TargetObject=HKLM\\CurrentVersion\\Image File Execution Options\\osk.exe\\Debugger|Details=cmd.exe\n"
     "9 process_creation ProcessId=1|Image=C:\\Windows\\System32\\cmd.exe|CommandLine=cmd.exe /c a.exe\n",
     "-"},
    {"the shell by its variable", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=%COMSPEC% /c a\n"
     "9 process_creation ProcessId=1|Image=C:\\Windows\\System32\\cmd.exe|CommandLine=C:\\Windows\\system32\\cmd.exe /c a|ParentProcessId=2|ParentImage=services.exe\n",
     "service"},
    {"a path in any spelling", "AutostartKind",
     "0 system:7045 ServiceName=s|ImagePath=\\??\\C:/x//y/../z/a.exe\n"
     "9 process_creation ProcessId=1|Image=C:\\x\\z\\a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "service"},
    {"arguments that the scheduler fills in", "AutostartKind",
     "0 security:4698 TaskName=\\t|TaskContent=<Exec><Command>a.exe</Command><Arguments>-b $(Arg0) -c</Arguments></Exec>\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe -b x y -c|ParentProcessId=2|ParentImage=svchost.exe\n",
     "scheduled_task"},
    {"other arguments before a variable", "AutostartKind",
     "0 security:4698 TaskName=\\t|TaskContent=<Exec><Command>a.exe</Command><Arguments>-b $(Arg0)</Arguments></Exec>\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe -c x|ParentProcessId=2|ParentImage=svchost.exe\n",
     "-"},
    {"a new task that the scheduler starts at once", "AutostartName AutostartCommand",
     "0 taskscheduler:106 TaskName=\\t\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe -b|ParentProcessId=2|ParentImage=svchost.exe|ParentCommandLine=svchost.exe -k netsvcs -p -s Schedule\n",
     "\\t;a.exe -b"},
    {"a task that was only rewritten is not taken for what starts next", "AutostartName",
     "0 taskscheduler:140 TaskName=\\t\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe -b|ParentProcessId=2|ParentImage=svchost.exe|ParentCommandLine=svchost.exe -k netsvcs -p -s Schedule\n",
     "-"},
    {"an entry that only a script has shown", "AutostartName",
     "0 powershell:4104 ScriptBlockText=New-Service s a.exe\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "s"},
    {"a shortcut's target", "AutostartName",
     "0 powershell:4104 ScriptBlockText=$s = $w.CreateShortcut('C:\\U\\Start Menu\\Programs\\Startup\\a.lnk'); $s.TargetPath = 'C:\\b.exe'; $s.Save()\n"
     "9 file_event TargetFilename=C:\\U\\Start Menu\\Programs\\Startup\\a.lnk\n"
     "90000 process_creation ProcessId=1|Image=C:\\b.exe|CommandLine=C:\\b.exe|ParentProcessId=2|ParentImage=explorer.exe\n",
     "a.lnk"},
    {"an entry that an inventory found", "AutostartName AutostartAgeMs",
     "0 autostart_found AutostartKind=service|AutostartLocation=s|AutostartCommand=a.exe|AutostartTime=2025-01-01\n"
     "9 process_creation ProcessId=1|Image=a.exe|CommandLine=a.exe|ParentProcessId=2|ParentImage=services.exe\n",
     "s;-"},
    {"what an inventory knows of a logged entry", "AutostartName AutostartWriter AutostartTechnique",
     "0 registry_set ProcessId=1|Image=w|TargetObject=HKU\\S-1\\CurrentVersion\\Run\\a|Details=b.exe\n"
     "9 autostart_found AutostartKind=run_key|AutostartLocation=HKU\\S-1\\CurrentVersion\\Run\\a|AutostartCommand=b.exe\n",
     "a;w;T1547.001"},
};
// clang-format on

static void check(const struct example *example, bool on_autostart_events)
{
    struct timeline timeline;
    timeline_open(&timeline, NULL, example->fields);
    timeline_play(&timeline, example->script);
    timeline_finish(&timeline);
    const char *got = buffer_string(on_autostart_events ? &timeline.derived : &timeline.last);
    if (strcmp(got, example->expected) != 0)
        fail_msg("%s: got\n%s", example->name, got);
    timeline_close(&timeline);
}

static void each_act_gives_one_event(UNUSED void **state)
{
    for (size_t i = 0; i < COUNT_OF(acts); i++)
        check(&acts[i], true);
}

static void a_start_is_tied_to_its_entry(UNUSED void **state)
{
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        check(&starts[i], false);
}

static void a_script_s_act_comes_before_the_end_of_its_process(UNUSED void **state)
{
    struct timeline timeline;
    timeline_open(&timeline,
                  "title: t\nname: sets\nlogsource: {product: windows, category: autostart_set}\n"
                  "detection: {s: {AutostartKind: service}, condition: s}\n---\n"
                  "title: t\nname: ends\nlogsource: {product: windows, category: process_termination}\n"
                  "detection: {s: {ProcessRules: sets}, condition: s}\n",
                  "AutostartKind");
    timeline_play(&timeline, "0 sysmon:1 ProcessGuid=A|Image=powershell.exe|CommandLine=powershell New-Service a b\n");
    timeline_restart(&timeline);
    timeline_play(&timeline, "900 sysmon:5 ProcessGuid=A\n");
    assert_string_equal(buffer_string(&timeline.alerts), "sets@1 ends@2 ");
    timeline_close(&timeline);
}

static void a_full_table_forgets_the_oldest_and_counts_them(UNUSED void **state)
{
    struct timeline timeline;
    struct buffer line = {0};
    timeline_open(&timeline, NULL, "AutostartKind");
    for (int i = 0; i < 1000; i++) {
        buffer_clear(&line);
        buffer_printf(&line, "0 system:7045 ServiceName=s%d|ImagePath=%030000d\n", i, i);
        timeline_play(&timeline, buffer_string(&line));
    }
    assert_in_range(timeline_counter(&timeline, "autostart_entries_evicted"), 400, 500);
    buffer_release(&line);
    timeline_close(&timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_act_gives_one_event),
        cmocka_unit_test(a_start_is_tied_to_its_entry),
        cmocka_unit_test(a_script_s_act_comes_before_the_end_of_its_process),
        cmocka_unit_test(a_full_table_forgets_the_oldest_and_counts_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
