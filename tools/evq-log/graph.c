/* evq-log graph: which types cause which, in Graphviz's DOT. */
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"
#include "print.h"

typedef enum verb { POSTS, SENDS, FORWARDS, CANCELS } verb;

typedef struct edge {
    evq_type to;
    verb verb;
    uint64_t count;
} edge;

/* One for each type, and a last one for whatever is outside handlers. */
typedef struct node {
    bool is_used;
    uint64_t unheard;
    edge *edges;
    size_t edge_count;
} node;

static void add_edge(node *from, evq_type to, verb what) {
    size_t i = 0;
    while (i < from->edge_count && (from->edges[i].to != to || from->edges[i].verb != what)) i++;
    if (i == from->edge_count) {
        from->edges = reallocate(from->edges, ++from->edge_count, sizeof(edge));
        from->edges[i] = (edge){to, what, 0};
    }
    from->edges[i].count++;
    from->is_used = true;
}

static void count(node *nodes, const evqi_item *item) {
    const evq_event *event = &item->subject->now.event;
    node *from = &nodes[item->cause ? item->cause->now.event.type : item->schema->type_count];
    nodes[event->type].is_used = true;
    switch (item->kind) {
    case EVQI_ITEM_POST: add_edge(from, event->type, POSTS); break;
    case EVQI_ITEM_SEND: add_edge(from, event->type, event->hops ? FORWARDS : SENDS); break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: add_edge(from, event->type, CANCELS); break;
    case EVQI_ITEM_END: nodes[event->type].unheard += item->outcome == EVQI_UNHEARD; break;
    default: break;
    }
}

/* A hand-written schema's names can hold anything. */
static void print_label(const char *name, uint64_t unheard) {
    fputs("label=\"", stdout);
    for (name = printable(name); *name; name++) {
        if (*name == '"' || *name == '\\') putchar('\\');
        putchar(*name);
        if (*name == '&') fputs("amp;", stdout);
    }
    if (unheard) printf("\\n%" PRIu64 " unheard", unheard);
    putchar('"');
}

static void print_node(const evq_schema *schema, evq_type type, const node *n) {
    static const char *const words[] = {"posts", "sends", "forwards", "cancels"};
    static const char *const styles[] = {
        "", ", style=bold", ", style=bold",
        ", style=dashed, color=\"#b03030\", fontcolor=\"#b03030\", arrowhead=tee"};
    const bool is_outside = type == schema->type_count;
    printf("  n%" PRIu32 " [", type);
    print_label(is_outside ? "outside handlers" : schema->types[type].name, n->unheard);
    if (is_outside) fputs(", shape=plaintext, style=\"\"", stdout);
    puts(n->unheard ? ", fillcolor=\"#ffe0a8\"];" : "];");
    for (const edge *e = n->edges; e && e < n->edges + n->edge_count; e++) {
        printf("  n%" PRIu32 " -> n%" PRIu32 " [label=\"%s %" PRIu64 "\"%s];\n", type, e->to, words[e->verb],
               e->count, styles[e->verb]);
    }
}

static void print_graph(const evq_schema *schema, const node *nodes) {
    puts("digraph causes {\n"
         "  rankdir=LR;\n"
         "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#e4eefa\", fontname=Helvetica];\n"
         "  edge [fontname=Helvetica, fontsize=11];");
    for (evq_type type = 0; type <= schema->type_count; type++) {
        if (nodes[type].is_used) print_node(schema, type, &nodes[type]);
    }
    puts("}");
}

int run_graph(const request *asked) {
    input in;
    if (!input_open(&in, asked->path, 0)) return EXIT_TROUBLE;
    const evq_schema *schema = in.reader.schema;
    node *nodes = allocate_zeroed((size_t)schema->type_count + 1, sizeof(node));
    while (input_next(&in)) {
        if (in.item.subject) count(nodes, &in.item);
    }
    if (!input_has_given_up(&in)) print_graph(schema, nodes);
    for (evq_type type = 0; type <= schema->type_count; type++) free(nodes[type].edges);
    free(nodes);
    return input_close(&in);
}
