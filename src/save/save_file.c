/* The file forms, apart from the rest so that a program without files need not link them. */
#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "base/utf8.h"
#include "save/load.h"
#include "save/save.h"

#ifndef EVQ_NO_FILES

enum { PATH_SHOWN = 80 };

/* A long path is shown by its end, which leaves room for the cause. */
static evq_status report_file_failure(evq_bus *bus, evq_status status, const char *verb, const char *path,
                                      const char *cause) {
    const size_t length = strlen(path);
    size_t hidden = length > PATH_SHOWN ? length - PATH_SHOWN : 0;
    while (hidden && evqi_utf8_continues(path[hidden])) hidden++;
    return evqi_fail(bus, status, "cannot %s \"%s%s\": %s", verb, hidden ? "..." : "", path + hidden, cause);
}

evq_status evq_save_file(evq_bus *bus, const char *path) {
    if (!evqi_check_bus(bus, __func__)) return EVQ_ERROR_ARGUMENT;
    if (!path) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "evq_save_file: the path is NULL");
    evqi_draft draft;
    if (!evqi_draft_begin(&draft, path))
        return report_file_failure(bus, EVQ_ERROR_IO, "save to", path, strerror(errno));
    evq_error error;
    evq_status status = evqi_save_run(bus, evqi_file_output(draft.file), &(evq_save_info){0}, &error);
    if (status != EVQ_OK) {
        evqi_draft_abandon(&draft);
    } else if (!evqi_draft_commit(&draft)) {
        status = EVQ_ERROR_IO;
    }
    if (status == EVQ_OK) return EVQ_OK;
    return report_file_failure(bus, status, "save to", path,
                               status == EVQ_ERROR_IO ? strerror(errno) : error.message);
}

static evq_status load_file(evq_bus *bus, const char *path, const evq_load_options *options,
                            evq_save_info *info, const char *function) {
    evqi_clear_info(info);
    evq_status status = evqi_check_idle(bus, function);
    if (status != EVQ_OK) return status;
    if (!path) return evqi_fail(bus, EVQ_ERROR_ARGUMENT, "%s: the path is NULL", function);
    FILE *file = evqi_file_open(path, "rb");
    if (!file) return report_file_failure(bus, EVQ_ERROR_IO, "load", path, strerror(errno));
    evq_error error;
    status = evqi_load_once(bus, evqi_stream_source(evqi_file_input(file), &bus->memory), true, options, info,
                            &error);
    if (status != EVQ_OK && ferror(file))
        status = evqi_error_set(&error, EVQ_ERROR_IO, "%s", strerror(errno));
    fclose(file);
    return status == EVQ_OK ? EVQ_OK : report_file_failure(bus, status, "load", path, error.message);
}

evq_status evq_load_file(evq_bus *bus, const char *path) {
    return load_file(bus, path, NULL, NULL, __func__);
}

evq_status evq_load_file_with(evq_bus *bus, const char *path, const evq_load_options *options,
                              evq_save_info *info) {
    return load_file(bus, path, options, info, __func__);
}

#endif
