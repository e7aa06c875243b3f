/* Each platform gives evqi_file_open and the steps of replacing a file; the rest is common. */
#if !defined(_WIN32) && !defined(_XOPEN_SOURCE)
#define _XOPEN_SOURCE 700
#endif
#if defined(_MSC_VER) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS
#endif

#include "base/file.h"

#include <errno.h>
#include <string.h>

#ifndef EVQ_NO_FILES

static bool fail_with(int cause) {
    errno = cause;
    return false;
}

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

static bool widen(const char *text, wchar_t wide[EVQI_PATH_SIZE]) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, EVQI_PATH_SIZE) ||
           fail_with(EINVAL);
}

FILE *evqi_file_open(const char *path, const char *mode) {
    wchar_t wide_path[EVQI_PATH_SIZE];
    wchar_t wide_mode[EVQI_PATH_SIZE];
    return widen(path, wide_path) && widen(mode, wide_mode) ? _wfopen(wide_path, wide_mode) : NULL;
}

static bool follow_links(evqi_draft *draft) {
    (void)draft;
    return true;
}

static FILE *create(const evqi_draft *draft) {
    wchar_t wide[EVQI_PATH_SIZE];
    if (!widen(draft->temporary, wide)) return NULL;
    const int descriptor = _wopen(wide, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, "wb");
    if (!file && descriptor >= 0) _close(descriptor);
    return file;
}

static bool reach_disk(FILE *file) {
    return _commit(_fileno(file)) == 0;
}

static bool take_place(evqi_draft *draft) {
    wchar_t from[EVQI_PATH_SIZE];
    wchar_t to[EVQI_PATH_SIZE];
    if (!widen(draft->temporary, from) || !widen(draft->path, to)) return false;
    if (MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) return true;
    const DWORD cause = GetLastError();
    return fail_with(cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION ? EACCES : EIO);
}

static void discard(const evqi_draft *draft) {
    wchar_t wide[EVQI_PATH_SIZE];
    if (widen(draft->temporary, wide)) _wremove(wide);
}

#else

FILE *evqi_file_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

static void discard(const evqi_draft *draft) {
    remove(draft->temporary);
}

#if defined(__unix__) || defined(__APPLE__)

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Renaming would replace a link or a device, rather than write to it. */
static bool follow_links(evqi_draft *draft) {
    struct stat old;
    if (stat(draft->path, &old) != 0) return true;
    if (!S_ISREG(old.st_mode)) return fail_with(S_ISDIR(old.st_mode) ? EISDIR : EINVAL);
    if (realpath(draft->path, draft->temporary)) memcpy(draft->path, draft->temporary, sizeof draft->path);
    return true;
}

static FILE *create(const evqi_draft *draft) {
    FILE *file = fopen(draft->temporary, "wbx");
    struct stat old;
    if (file && stat(draft->path, &old) == 0) fchmod(fileno(file), old.st_mode & 0777);
    return file;
}

/* EINVAL is from a file system that cannot promise it. */
static bool reach_disk(FILE *file) {
    return fsync(fileno(file)) == 0 || errno == EINVAL;
}

static bool take_place(evqi_draft *draft) {
    if (rename(draft->temporary, draft->path) != 0) return false;
    /* The new name is on disk once its folder is. The file is whole either way, so this may fail. */
    char *slash = strrchr(draft->path, '/');
    if (slash) slash[1] = '\0';
    const int folder = open(slash ? draft->path : ".", O_RDONLY);
    if (folder < 0) return true;
    fsync(folder);
    close(folder);
    return true;
}

#else

static bool follow_links(evqi_draft *draft) {
    (void)draft;
    return true;
}

static FILE *create(const evqi_draft *draft) {
    return fopen(draft->temporary, "wbx");
}

static bool reach_disk(FILE *file) {
    (void)file;
    return true;
}

static bool take_place(evqi_draft *draft) {
    return rename(draft->temporary, draft->path) == 0;
}

#endif
#endif

static size_t read_file(void *buffer, size_t size, void *file) {
    return fread(buffer, 1, size, file);
}

static bool write_file(const void *data, size_t size, void *file) {
    return fwrite(data, 1, size, file) == size;
}

evq_input evqi_file_input(FILE *file) {
    return (evq_input){read_file, file};
}

evq_output evqi_file_output(FILE *file) {
    return (evq_output){write_file, file};
}

bool evqi_draft_begin(evqi_draft *draft, const char *path) {
    const size_t size = strlen(path) + 1;
    if (size == 1 || size > sizeof draft->path) return fail_with(size == 1 ? ENOENT : ENAMETOOLONG);
    memcpy(draft->path, path, size);
    if (!follow_links(draft)) return false;
    /* A name that is taken may be another thread's draft, or a file of the user's. */
    for (unsigned number = 0; number < 1000; number++) {
        snprintf(draft->temporary, sizeof draft->temporary, "%s.%u.tmp", draft->path, number);
        draft->file = create(draft);
        if (draft->file || errno != EEXIST) break;
    }
    return draft->file != NULL;
}

bool evqi_draft_commit(evqi_draft *draft) {
    if (fflush(draft->file) == 0 && reach_disk(draft->file)) {
        const bool is_closed = fclose(draft->file) == 0;
        draft->file = NULL;
        if (is_closed && take_place(draft)) return true;
    }
    evqi_draft_abandon(draft);
    return false;
}

void evqi_draft_abandon(evqi_draft *draft) {
    const int cause = errno;
    if (draft->file) fclose(draft->file);
    discard(draft);
    errno = cause;
}

#endif
