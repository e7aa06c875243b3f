/* evq-log's commands. Each returns its exit status. */
#ifndef EVQ_LOG_COMMANDS_H
#define EVQ_LOG_COMMANDS_H

#include <evq/evq.h>

enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };
enum { MOST_TYPES = 64, DEFAULT_DEPTH = 16, GREATEST_DEPTH = 1000 };

typedef struct request {
    const char *path, *other_path;
    const char *types[MOST_TYPES];
    size_t type_count;
    bool has_target;
    evq_target target;
    evq_time from, to;
    uint64_t number;
    size_t depth;
    double tick;
} request;

int run_dump(const request *asked);
int run_stats(const request *asked);
int run_why(const request *asked);
int run_diff(const request *asked);
int run_trace(const request *asked);
int run_graph(const request *asked);

#endif
