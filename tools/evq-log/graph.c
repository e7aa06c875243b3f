/* evq-log graph: which types cause which, in Graphviz's DOT. */
#include <inttypes.h>
#include <stdlib.h>

#include "input.h"
#include "names.h"
#include "print.h"

typedef enum verb { POSTS, SENDS, FORWARDS, CANCELS } verb;

typedef struct edge {
    size_t to;
    verb verb;
    uint64_t count;
} edge;

typedef struct node {
    char *name; /* NULL for whatever is outside handlers */
    bool is_used;
    uint64_t unheard;
    edge *edges;
    size_t edge_count;
} node;

typedef struct graph {
    name_table types; /* of nodes */
    node outside;
} graph;

static void add_edge(node *from, size_t to, verb what) {
    size_t i = 0;
    while (i < from->edge_count && (from->edges[i].to != to || from->edges[i].verb != what)) i++;
    if (i == from->edge_count) {
        from->edges = reallocate(from->edges, ++from->edge_count, sizeof(edge));
        from->edges[i] = (edge){to, what, 0};
    }
    from->edges[i].count++;
    from->is_used = true;
}

static size_t index_of(graph *g, const evqi_logged *logged) {
    return name_table_index(&g->types, evq_type_name(logged->now.event.schema, logged->now.event.type));
}

static void count(graph *g, const evqi_item *item) {
    const size_t to = index_of(g, item->subject), cause = item->cause ? index_of(g, item->cause) : 0;
    node *nodes = g->types.entries, *from = item->cause ? &nodes[cause] : &g->outside;
    nodes[to].is_used = true;
    switch (item->kind) {
    case EVQI_ITEM_POST: add_edge(from, to, POSTS); break;
    case EVQI_ITEM_SEND: add_edge(from, to, item->subject->now.event.hops ? FORWARDS : SENDS); break;
    case EVQI_ITEM_CANCEL:
    case EVQI_ITEM_SWEPT: add_edge(from, to, CANCELS); break;
    case EVQI_ITEM_END: nodes[to].unheard += item->outcome == EVQI_UNHEARD; break;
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

static void print_node(size_t index, const node *n) {
    static const char *const words[] = {"posts", "sends", "forwards", "cancels"};
    static const char *const styles[] = {
        "", ", style=bold", ", style=bold",
        ", style=dashed, color=\"#b03030\", fontcolor=\"#b03030\", arrowhead=tee"};
    if (!n->is_used) return;
    printf("  n%zu [", index);
    print_label(n->name ? n->name : "outside handlers", n->unheard);
    if (!n->name) fputs(", shape=plaintext, style=\"\"", stdout);
    puts(n->unheard ? ", fillcolor=\"#ffe0a8\"];" : "];");
    for (const edge *e = n->edges; e && e < n->edges + n->edge_count; e++) {
        printf("  n%zu -> n%zu [label=\"%s %" PRIu64 "\"%s];\n", index, e->to, words[e->verb], e->count,
               styles[e->verb]);
    }
}

static void print_graph(const graph *g) {
    puts("digraph causes {\n"
         "  rankdir=LR;\n"
         "  node [shape=box, style=\"rounded,filled\", fillcolor=\"#e4eefa\", fontname=Helvetica];\n"
         "  edge [fontname=Helvetica, fontsize=11];");
    for (size_t i = 0; i < g->types.count; i++) print_node(i, (const node *)g->types.entries + i);
    print_node(g->types.count, &g->outside);
    puts("}");
}

int run_graph(const request *asked) {
    input in;
    if (!input_open(&in, asked->path, 0)) return EXIT_TROUBLE;
    graph g = {.types = {.entry_size = sizeof(node)}};
    while (input_next(&in)) {
        if (in.item.subject) count(&g, &in.item);
    }
    if (!input_has_given_up(&in)) print_graph(&g);
    for (size_t i = 0; i < g.types.count; i++) free(((node *)g.types.entries)[i].edges);
    free(g.outside.edges);
    name_table_free(&g.types);
    return input_close(&in);
}
