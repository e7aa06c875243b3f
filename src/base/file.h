/* Files: all that differs between platforms. Paths are UTF-8 on Windows. Failures set errno. */
#ifndef EVQI_FILE_H
#define EVQI_FILE_H

#include <stdio.h>

#include <evq/save.h>

enum { EVQI_PATH_SIZE = 4096 };

/* As fopen with "rb" or "wb". No file opened here is inherited by a child process. */
FILE *evqi_file_open(const char *path, const char *mode);

/* After the input has ended, ferror tells whether it failed. */
evq_input evqi_file_input(FILE *file);
evq_output evqi_file_output(FILE *file);

/* A temporary file that will take another's place, all at once. */
typedef struct evqi_draft {
    FILE *file;
    char path[EVQI_PATH_SIZE];
    char temporary[EVQI_PATH_SIZE + 16];
} evqi_draft;

/* If this succeeds, either commit or abandon. A commit that fails has abandoned it. */
bool evqi_draft_begin(evqi_draft *draft, const char *path);
bool evqi_draft_commit(evqi_draft *draft);
void evqi_draft_abandon(evqi_draft *draft);

#endif
