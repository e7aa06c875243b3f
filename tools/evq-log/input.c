#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif

#include "input.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#ifdef _WIN32
#include <io.h>
#define IS_TERMINAL(file) _isatty(_fileno(file))
#else
#include <unistd.h>
#define IS_TERMINAL(file) isatty(fileno(file))
#endif

#include "base/file.h"
#include "print.h"

enum { ITEMS_PER_LOOK = 1 << 16 };

static long measure(FILE *file) {
    if (fseek(file, 0, SEEK_END) != 0) return 0;
    const long size = ftell(file);
    return fseek(file, 0, SEEK_SET) == 0 && size > 0 ? size : 0;
}

bool input_open(input *in, const char *path, size_t note_size) {
    /* Plain fopen: on Windows the command line is in its code page, and not the UTF-8 that evq takes. */
    FILE *file = fopen(path, "rb");
    if (!file) {
        complain("%s: %s", path, strerror(errno));
        return false;
    }
    *in = (input){.path = path, .file_size = IS_TERMINAL(stderr) ? measure(file) : 0};
    evqi_memory_init(&in->memory, NULL, NULL);
    evqi_log_open(&in->reader, evqi_file_input(file), file, &in->memory, note_size);
    if (input_next(in)) return true;
    input_close(in);
    return false;
}

void input_yield_terminal(input *in) {
    if (IS_TERMINAL(stdout)) in->file_size = 0;
}

static void show_progress(input *in) {
    if (!in->file_size || clock() < CLOCKS_PER_SEC / 4) return;
    fprintf(stderr, "\rreading %3.0f%%", 100 * (double)in->reader.blocks.sound_size / (double)in->file_size);
    in->shows_progress = true;
}

void input_clear_progress(input *in) {
    if (in->shows_progress) fputs("\r            \r", stderr);
    in->shows_progress = false;
}

bool input_next(input *in) {
    if (++in->items_read % ITEMS_PER_LOOK == 0) show_progress(in);
    if (in->error.status == EVQ_OK) in->error.status = evqi_log_next(&in->reader, &in->item, &in->error);
    if (in->error.status != EVQ_OK)
        in->item = (evqi_item){.kind = EVQI_ITEM_LOG_END, .schema = in->reader.schema};
    if (in->item.kind != EVQI_ITEM_LOG_END) return true;
    input_clear_progress(in);
    return false;
}

bool input_is_unreadable(const input *in) {
    return in->error.status != EVQ_OK && in->error.status != EVQ_ERROR_TRUNCATED;
}

bool input_has_given_up(const input *in) {
    return in->error.status == EVQ_ERROR_MEMORY || in->error.status == EVQ_ERROR_IO;
}

int input_close(input *in) {
    input_clear_progress(in);
    const evq_status status = in->error.status;
    if (status != EVQ_OK) complain("%s: %s", in->path, in->error.message);
    /* A crash is the usual reason to read a log, so a log that one cut short is no trouble. */
    const bool is_fine = status == EVQ_OK || (status == EVQ_ERROR_TRUNCATED && in->reader.schema);
    evqi_log_close(&in->reader);
    return is_fine ? EXIT_SUCCESS : EXIT_TROUBLE;
}

static void *insist(void *memory) {
    if (memory) return memory;
    complain("out of memory");
    exit(EXIT_TROUBLE);
}

void *allocate_zeroed(size_t count, size_t size) {
    return insist(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size) {
    return insist(count <= SIZE_MAX / size ? realloc(memory, count * size) : NULL);
}
