/* Files and folders on Windows, through the wide-character calls. */
#include "core/base/fs.h"

#include "core/base/wide.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

#include <sddl.h>
#include <shlobj.h>

/* Full access for the owner, SYSTEM and the administrators, and nothing inherited. */
#define PRIVATE_ACCESS L"D:P(A;;FA;;;OW)(A;;FA;;;SY)(A;;FA;;;BA)"

enum {
    PATH_LIMIT = 32768 /* characters: the longest path that Windows has */
};

static wchar_t *widen(const char *path)
{
    return wide_from_text(text_from(path));
}

/* Frees the path of a finished call and, if the call failed, turns its error into errno. */
static bool finish(wchar_t *path, bool succeeded)
{
    DWORD error = path ? GetLastError() : ERROR_NOT_ENOUGH_MEMORY;
    free(path);
    if (succeeded)
        return true;
    if (error == ERROR_FILE_NOT_FOUND || error == ERROR_PATH_NOT_FOUND || error == ERROR_INVALID_NAME)
        errno = ENOENT;
    else if (error == ERROR_ACCESS_DENIED || error == ERROR_SHARING_VIOLATION)
        errno = EACCES;
    else if (error == ERROR_ALREADY_EXISTS || error == ERROR_FILE_EXISTS)
        errno = EEXIST;
    else if (error == ERROR_DISK_FULL)
        errno = ENOSPC;
    else
        errno = error == ERROR_NOT_ENOUGH_MEMORY ? ENOMEM : EIO;
    return false;
}

FILE *fs_open(const char *path, const char *mode)
{
    wchar_t *wide_path = widen(path);
    wchar_t *wide_mode = widen(mode);
    errno = ENOMEM;
    FILE *file = wide_path && wide_mode ? _wfopen(wide_path, wide_mode) : NULL;
    free(wide_path);
    free(wide_mode);
    return file;
}

bool fs_stat(const char *path, struct fs_info *info)
{
    WIN32_FILE_ATTRIBUTE_DATA found = {0};
    wchar_t *wide = widen(path);
    if (!finish(wide, wide && GetFileAttributesExW(wide, GetFileExInfoStandard, &found)))
        return false;
    *info = (struct fs_info){
        .is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0,
        .is_link = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0,
        .size_bytes = (uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
        .modified =
            (int64_t)((uint64_t)found.ftLastWriteTime.dwHighDateTime << 32 | found.ftLastWriteTime.dwLowDateTime),
    };
    return true;
}

bool fs_seek(FILE *file, uint64_t offset)
{
    return _fseeki64(file, (int64_t)offset, SEEK_SET) == 0;
}

bool fs_sync(FILE *file)
{
    return fflush(file) == 0 && _commit(_fileno(file)) == 0;
}

bool fs_rename(const char *from, const char *to)
{
    wchar_t *old_name = widen(from);
    wchar_t *new_name = widen(to);
    DWORD flags = MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH;
    bool moved = finish(new_name, old_name && new_name && MoveFileExW(old_name, new_name, flags));
    free(old_name);
    return moved;
}

bool fs_remove(const char *path)
{
    struct fs_info info;
    if (!fs_stat(path, &info))
        return false;
    wchar_t *wide = widen(path);
    return finish(wide, wide && (info.is_folder ? RemoveDirectoryW(wide) : DeleteFileW(wide)));
}

bool fs_make_folder(const char *path)
{
    struct fs_info info;
    if (fs_stat(path, &info) && info.is_folder)
        return true;
    wchar_t *wide = widen(path);
    return finish(wide, wide && CreateDirectoryW(wide, NULL));
}

FILE *fs_create(const char *path, bool is_private)
{
    SECURITY_ATTRIBUTES security = {.nLength = sizeof security};
    HANDLE handle = INVALID_HANDLE_VALUE;
    wchar_t *wide = widen(path);
    if (wide && (!is_private || ConvertStringSecurityDescriptorToSecurityDescriptorW(
                                    PRIVATE_ACCESS, SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL)))
        handle = CreateFileW(wide, GENERIC_WRITE, FILE_SHARE_READ, &security, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    bool created = finish(wide, handle != INVALID_HANDLE_VALUE);
    LocalFree(security.lpSecurityDescriptor);
    int descriptor = created ? _open_osfhandle((intptr_t)handle, _O_WRONLY | _O_BINARY) : -1;
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
    if (descriptor >= 0 && !file)
        _close(descriptor);
    else if (created && !file)
        CloseHandle(handle);
    return file;
}

/* Told by the name alone, since to open a pipe is to connect to it. The full name of NUL is \\.\NUL. */
bool fs_is_device(const char *path)
{
    wchar_t full[MAX_PATH];
    wchar_t *wide = widen(path);
    DWORD length = wide ? GetFullPathNameW(wide, MAX_PATH, full, NULL) : 0;
    free(wide);
    return length > 5 && length < MAX_PATH && wcsncmp(full, L"\\\\.\\", 4) == 0 && full[5] != L':';
}

bool fs_resolve(const char *path, struct buffer *resolved)
{
    wchar_t *full = malloc(PATH_LIMIT * sizeof *full);
    wchar_t *wide = full ? widen(path) : NULL;
    HANDLE handle = wide && !fs_is_device(path)
                        ? CreateFileW(wide, 0, 0, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL)
                        : INVALID_HANDLE_VALUE;
    DWORD length = 0;
    if (handle != INVALID_HANDLE_VALUE) {
        length = GetFinalPathNameByHandleW(handle, full, PATH_LIMIT, FILE_NAME_NORMALIZED);
        CloseHandle(handle);
    }
    if (wide && !length)
        length = GetFullPathNameW(wide, PATH_LIMIT, full, NULL);
    bool found = finish(wide, length && length < PATH_LIMIT);
    if (found && full)
        buffer_add_wide(resolved, full);
    free(full);
    return found && (!resolved->failed || finish(NULL, false));
}

bool fs_paths_equal(struct text resolved, struct text other)
{
    return text_equals_nocase(resolved, other);
}

FILE *fs_open_temporary(void)
{
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH + 1];
    if (!GetTempPathW(MAX_PATH, folder) || !GetTempFileNameW(folder, L"pw", 0, path)) {
        errno = EIO;
        return NULL;
    }
    return _wfopen(path, L"w+bTD"); /* short-lived, and deleted on close */
}

bool fs_list(const char *folder, bool (*visit)(void *context, const char *name), void *context)
{
    struct buffer text = {0};
    buffer_add_string(&text, folder);
    fs_join(&text, "*");
    WIN32_FIND_DATAW entry;
    wchar_t *pattern = text.failed ? NULL : wide_from_text(buffer_text(&text));
    HANDLE search = pattern ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    bool listed = finish(pattern, search != INVALID_HANDLE_VALUE);
    for (bool more = listed; more; more = FindNextFileW(search, &entry)) {
        buffer_clear(&text);
        buffer_add_wide(&text, entry.cFileName);
        const char *name = buffer_string(&text);
        listed = !text.failed || finish(NULL, false);
        if (!listed || (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !visit(context, name)))
            break;
    }
    if (search != INVALID_HANDLE_VALUE)
        FindClose(search);
    buffer_release(&text);
    return listed;
}

/* Not from the environment, which differs between a console and a service. */
void fs_data_folder(struct buffer *path)
{
    wchar_t folder[MAX_PATH];
    bool known = SUCCEEDED(SHGetFolderPathW(NULL, CSIDL_COMMON_APPDATA, NULL, SHGFP_TYPE_CURRENT, folder));
    buffer_add_wide(path, known ? folder : L"C:\\ProgramData");
    fs_join(path, "procwake");
}
