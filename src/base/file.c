/* Each platform gives evqi_file_open and the steps of replacing a file; the rest is common. */
#ifndef _DEFAULT_SOURCE
#define _DEFAULT_SOURCE
#endif
#if defined(__APPLE__) && !defined(_DARWIN_C_SOURCE)
#define _DARWIN_C_SOURCE
#endif
#if defined(_MSC_VER) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS
#endif

#include "base/file.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

#include "base/utf8.h"

#ifndef EVQ_NO_FILES

#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#else
#define PATH_SEPARATORS "/"
#endif

/* A temporary file's name begins with this much of the real one, which may be as long as a name can be. */
enum { LONGEST_TEMPORARY_STEM = 100 };

static bool fail_with_errno(int cause) {
    errno = cause;
    return false;
}

/* The last part of a path. */
static char *name_in_path(char *path) {
    char *name = path;
    for (char *at = path; *at; at++) {
        if (strchr(PATH_SEPARATORS, *at)) name = at + 1;
    }
    return name;
}

#if defined(_WIN32)

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

/* The waits double, so they add up to two seconds. */
enum { LONGEST_RETRY_WAIT_MS = 1024 };

static bool widen_path(const char *text, wchar_t wide[EVQI_PATH_SIZE]) {
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, EVQI_PATH_SIZE) ||
           fail_with_errno(EINVAL);
}

static FILE *open_uninherited(const char *path, int flags) {
    wchar_t wide[EVQI_PATH_SIZE];
    if (!widen_path(path, wide)) return NULL;
    const int descriptor = _wopen(wide, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    FILE *file = descriptor < 0 ? NULL : _fdopen(descriptor, flags == _O_RDONLY ? "rb" : "wb");
    if (!file && descriptor >= 0) _close(descriptor);
    return file;
}

FILE *evqi_file_open(const char *path, const char *mode) {
    return open_uninherited(path, *mode == 'r' ? _O_RDONLY : _O_WRONLY | _O_CREAT | _O_TRUNC);
}

static bool follow_links(evqi_draft *draft) {
    (void)draft;
    return true;
}

static FILE *create_temporary(const evqi_draft *draft) {
    return open_uninherited(draft->temporary, _O_WRONLY | _O_CREAT | _O_EXCL);
}

static bool reach_disk(FILE *file) {
    return _commit(_fileno(file)) == 0;
}

/* Waiting does not help with these. */
static bool is_folder_or_read_only(const wchar_t *path) {
    const DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES &&
           attributes & (FILE_ATTRIBUTE_DIRECTORY | FILE_ATTRIBUTE_READONLY);
}

/* Windows refuses while either file is open, and virus scanners and indexers open every new file briefly. */
static bool take_place(evqi_draft *draft) {
    wchar_t from[EVQI_PATH_SIZE];
    wchar_t to[EVQI_PATH_SIZE];
    if (!widen_path(draft->temporary, from) || !widen_path(draft->path, to)) return false;
    for (DWORD wait = 1; !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
         wait *= 2) {
        const DWORD cause = GetLastError();
        if (cause != ERROR_ACCESS_DENIED && cause != ERROR_SHARING_VIOLATION) return fail_with_errno(EIO);
        if (wait > LONGEST_RETRY_WAIT_MS || is_folder_or_read_only(to)) return fail_with_errno(EACCES);
        Sleep(wait);
    }
    return true;
}

static void remove_temporary(const evqi_draft *draft) {
    wchar_t wide[EVQI_PATH_SIZE];
    if (widen_path(draft->temporary, wide)) _wremove(wide);
}

#elif defined(__unix__) || defined(__APPLE__)

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS_FOLLOWED = 64 };

static FILE *open_uninherited(const char *path, int flags) {
    const int descriptor = open(path, flags | O_CLOEXEC, 0666);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, flags == O_RDONLY ? "rb" : "wb");
    if (!file && descriptor >= 0) close(descriptor);
    return file;
}

FILE *evqi_file_open(const char *path, const char *mode) {
    return open_uninherited(path, *mode == 'r' ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC);
}

/* Renaming would replace a link or a device, rather than write to it. A link's target need not exist yet,
 * which rules out realpath. */
static bool follow_links(evqi_draft *draft) {
    struct stat old;
    if (stat(draft->path, &old) != 0) {
        /* The system may forbid following a stranger's link in a shared folder. */
        if (errno == EACCES) return false;
    } else if (!S_ISREG(old.st_mode)) {
        return fail_with_errno(S_ISDIR(old.st_mode) ? EISDIR : EINVAL);
    }
    char *target = draft->temporary;
    for (int links = 0; links < MOST_LINKS_FOLLOWED; links++) {
        const ssize_t length = readlink(draft->path, target, sizeof draft->path);
        if (length <= 0) return true;
        char *replaced = *target == '/' ? draft->path : name_in_path(draft->path);
        if (length >= draft->path + sizeof draft->path - replaced) return fail_with_errno(ENAMETOOLONG);
        memcpy(replaced, target, (size_t)length);
        replaced[length] = '\0';
    }
    return fail_with_errno(ELOOP);
}

static FILE *create_temporary(const evqi_draft *draft) {
    FILE *file = open_uninherited(draft->temporary, O_WRONLY | O_CREAT | O_EXCL);
    struct stat old;
    if (file && stat(draft->path, &old) == 0) fchmod(fileno(file), old.st_mode & 0777);
    return file;
}

static bool sync_descriptor(int descriptor) {
#ifdef __APPLE__
    /* Apple's fsync stops at the drive's cache, but it is all that some file systems have. */
    if (fcntl(descriptor, F_FULLFSYNC) != -1) return true;
#endif
    return fsync(descriptor) == 0 || errno == EINVAL; /* from a file system that cannot promise it */
}

static bool reach_disk(FILE *file) {
    return sync_descriptor(fileno(file));
}

static bool take_place(evqi_draft *draft) {
    if (rename(draft->temporary, draft->path) != 0) return false;
    /* The new name is on disk once its folder is. The file is whole either way, so this may fail. */
    *name_in_path(draft->path) = '\0';
    const int folder = open(*draft->path ? draft->path : ".", O_RDONLY | O_CLOEXEC);
    if (folder < 0) return true;
    sync_descriptor(folder);
    close(folder);
    return true;
}

static void remove_temporary(const evqi_draft *draft) {
    unlink(draft->temporary);
}

#else

FILE *evqi_file_open(const char *path, const char *mode) {
    return fopen(path, mode);
}

static bool follow_links(evqi_draft *draft) {
    (void)draft;
    return true;
}

static FILE *create_temporary(const evqi_draft *draft) {
    return fopen(draft->temporary, "wbx");
}

static bool reach_disk(FILE *file) {
    (void)file;
    return true;
}

static bool take_place(evqi_draft *draft) {
    return rename(draft->temporary, draft->path) == 0;
}

static void remove_temporary(const evqi_draft *draft) {
    remove(draft->temporary);
}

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

/* How much of the path the temporary file's path begins with. */
static int stem_length(char *path) {
    const char *name = name_in_path(path);
    size_t length = strlen(name);
    if (length > LONGEST_TEMPORARY_STEM) length = LONGEST_TEMPORARY_STEM;
    while (length && evqi_utf8_continues(name[length])) length--;
    return (int)(name + length - path);
}

bool evqi_draft_begin(evqi_draft *draft, const char *path) {
    const size_t size = strlen(path) + 1;
    if (size == 1 || size > sizeof draft->path) return fail_with_errno(size == 1 ? ENOENT : ENAMETOOLONG);
    memcpy(draft->path, path, size);
    if (!follow_links(draft)) return false;
    /* A name that is taken may be another thread's draft, or a file of the user's, so it is left alone. */
    const int stem = stem_length(draft->path);
    for (unsigned number = 0; number < UINT_MAX; number++) {
        snprintf(draft->temporary, sizeof draft->temporary, "%.*s.%u.tmp", stem, draft->path, number);
        if (strcmp(draft->temporary, draft->path) == 0) continue;
        draft->file = create_temporary(draft);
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
    remove_temporary(draft);
    errno = cause;
}

#endif
