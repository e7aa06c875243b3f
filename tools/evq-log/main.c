/* evq-log: inspects logs and saves. This file reads the command line. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/floats.h"
#include "commands.h"
#include "print.h"

static const char usage[] =
    "usage: evq-log COMMAND FILE...\n"
    "\n"
    "Inspects a log or a save. It needs no schema: each file carries its own.\n"
    "\n"
    "  dump FILE       every event, as JSON Lines\n"
    "    --type NAME     only this type and those derived from it; may be repeated\n"
    "    --target N      only this target, or `all` for broadcasts\n"
    "    --from TICKS    only from this time on\n"
    "    --to TICKS      only up to and including this time\n"
    "  stats FILE      counts, bytes and delays by type, and events that nobody heard\n"
    "  why FILE N      the chain of causes of the event that dump numbers N\n"
    "    --depth N       how many of the nearest causes to show; default 16\n"
    "  diff A B        the first difference between two runs; exits with 1 if there is one\n"
    "  trace FILE      Chrome trace JSON, for Perfetto\n"
    "    --tick US       how many microseconds a tick stands for; default 1\n"
    "  graph FILE      which types cause which, as Graphviz DOT\n";

/* ---- Values. Each returns false if the text is not one. ---- */

static bool parse_unsigned(const char *text, uint64_t *number) {
    char *end;
    errno = 0;
    *number = strtoull(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static bool parse_time(const char *text, evq_time *time) {
    char *end;
    errno = 0;
    *time = strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}

static bool set_type(request *asked, const char *text) {
    if (asked->type_count == MOST_TYPES) return false;
    asked->types[asked->type_count++] = text;
    return true;
}

static bool set_target(request *asked, const char *text) {
    asked->has_target = true;
    asked->target = EVQ_ALL;
    return strcmp(text, "all") == 0 || parse_unsigned(text, &asked->target);
}

static bool set_from(request *asked, const char *text) {
    return parse_time(text, &asked->from);
}

static bool set_to(request *asked, const char *text) {
    return parse_time(text, &asked->to);
}

static bool set_depth(request *asked, const char *text) {
    uint64_t depth;
    if (!parse_unsigned(text, &depth) || !depth || depth > GREATEST_DEPTH) return false;
    asked->depth = (size_t)depth;
    return true;
}

static bool set_tick(request *asked, const char *text) {
    char *end;
    asked->tick = strtod(text, &end);
    const uint64_t bits = evqi_load_float(EVQ_KIND_F64, &asked->tick);
    return !*end && bits &&
           bits <= evqi_float_bits(1e12); /* those of a negative number or a NaN are larger */
}

static bool set_number(request *asked, const char *text) {
    return parse_unsigned(text, &asked->number) && asked->number;
}

static bool set_other_path(request *asked, const char *text) {
    asked->other_path = text;
    return true;
}

/* ---- Commands and their options ---- */

typedef struct parameter {
    const char *name, *expects;
    bool (*set)(request *asked, const char *text);
} parameter;

enum { MOST_OPTIONS = 4 };

typedef struct command {
    const char *name;
    int (*run)(const request *asked);
    parameter second; /* what follows FILE, if anything */
    parameter options[MOST_OPTIONS];
} command;

static const command commands[] = {
    {"dump", run_dump,
     .options = {{"--type", "a type's name, at most 64 times", set_type},
                 {"--target", "a whole number or `all`", set_target},
                 {"--from", "a whole number of ticks", set_from},
                 {"--to", "a whole number of ticks", set_to}}},
    {"stats", .run = run_stats},
    {"why",
     run_why,
     {"N", "an event's number, from 1", set_number},
     {{"--depth", "a number from 1 to 1000", set_depth}}},
    {"diff", run_diff, .second = {"B", "a second file", set_other_path}},
    {"trace", run_trace, .options = {{"--tick", "a number above 0, and at most 1e12", set_tick}}},
    {"graph", .run = run_graph},
};

/* `text` is NULL if it is missing. */
static bool apply(const parameter *p, request *asked, const char *text) {
    if (text && p->set(asked, text)) return true;
    if (text) {
        complain("%s takes %s, not `%s`", p->name, p->expects, text);
    } else {
        complain("%s is missing: it takes %s", p->name, p->expects);
    }
    return false;
}

/* Takes `--name value` or `--name=value`, and leaves `*words` at the last word that it took. */
static bool take_option(const command *c, request *asked, char ***words) {
    const char *word = **words;
    const size_t length = strcspn(word, "=");
    for (const parameter *p = c->options; p < c->options + MOST_OPTIONS && p->name; p++) {
        if (strlen(p->name) == length && strncmp(p->name, word, length) == 0)
            return apply(p, asked, word[length] ? word + length + 1 : *++*words);
    }
    complain("%s has no option %s; see evq-log --help", c->name, word);
    return false;
}

static bool parse(const command *c, char **words, request *asked) {
    const char *second = NULL;
    for (; *words; words++) {
        if (strncmp(*words, "--", 2) == 0) {
            if (!take_option(c, asked, &words)) return false;
        } else if (!asked->path) {
            asked->path = *words;
        } else if (c->second.name && !second) {
            second = *words;
        } else {
            complain("%s does not expect `%s`; see evq-log --help", c->name, *words);
            return false;
        }
    }
    if (!asked->path) complain("%s needs a file; see evq-log --help", c->name);
    return asked->path && (!c->second.name || apply(&c->second, asked, second));
}

static bool asks_for_help(char **words) {
    for (; *words; words++) {
        if (strcmp(*words, "--help") == 0 || strcmp(*words, "-h") == 0) return true;
    }
    return false;
}

static int run(char **words) {
    if (strcmp(*words, "--version") == 0)
        return printf("evq-log %d.%d.%d\n", EVQ_VERSION_MAJOR, EVQ_VERSION_MINOR, EVQ_VERSION_PATCH) < 0;
    if (asks_for_help(words)) return fputs(usage, stdout) < 0;
    for (const command *c = commands; c < commands + sizeof commands / sizeof *commands; c++) {
        if (strcmp(*words, c->name) != 0) continue;
        request asked = {.from = INT64_MIN, .to = INT64_MAX, .depth = DEFAULT_DEPTH, .tick = 1};
        return parse(c, words + 1, &asked) ? c->run(&asked) : EXIT_TROUBLE;
    }
    complain("there is no command `%s`; see evq-log --help", *words);
    return EXIT_TROUBLE;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs(usage, stderr);
        return EXIT_TROUBLE;
    }
    const int status = run(argv + 1);
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    complain("cannot write the output: %s", strerror(errno));
    return EXIT_TROUBLE;
}
