#include "core/tree.h"

#include "base/hash.h"

static uint64_t weight_of(const evqi_record *record) {
    return evqi_scramble(record->handle);
}

void evqi_tree_add(evqi_record **root, evqi_record *record) {
    const uint64_t weight = weight_of(record);
    while (*root && weight_of(*root) > weight) root = &(*root)->children[evqi_goes_before(*root, record)];

    /* It takes this subtree's place, and splits it into what goes before and what goes after. */
    evqi_record **ends[2] = {&record->children[0], &record->children[1]};
    for (evqi_record *at = *root; at;) {
        const bool is_after = evqi_goes_before(record, at);
        *ends[is_after] = at;
        ends[is_after] = &at->children[!is_after];
        at = at->children[!is_after];
    }
    *ends[0] = *ends[1] = NULL;
    *root = record;
}

void evqi_tree_remove(evqi_record **root, const evqi_record *record) {
    while (*root != record) root = &(*root)->children[evqi_goes_before(*root, record)];
    evqi_record *sides[2] = {record->children[0], record->children[1]};
    while (sides[0] && sides[1]) {
        const bool heavier = weight_of(sides[1]) > weight_of(sides[0]);
        *root = sides[heavier];
        root = &sides[heavier]->children[!heavier];
        sides[heavier] = *root;
    }
    *root = sides[0] ? sides[0] : sides[1];
}

evqi_record **evqi_tree_first(evqi_record **root) {
    while (*root && (*root)->children[0]) root = &(*root)->children[0];
    return root;
}

evqi_record *evqi_tree_after(evqi_record *root, const evqi_record *probe) {
    evqi_record *found = NULL;
    while (root) {
        const bool is_after = evqi_goes_before(probe, root);
        if (is_after) found = root;
        root = root->children[!is_after];
    }
    return found;
}

static size_t validate_between(const evqi_record *at, const evqi_record *low, const evqi_record *high,
                               evqi_place place) {
    if (!at) return 0;
    EVQI_ASSERT(at->place == place);
    EVQI_ASSERT(!low || (evqi_goes_before(low, at) && weight_of(at) < weight_of(low)));
    EVQI_ASSERT(!high || (evqi_goes_before(at, high) && weight_of(at) < weight_of(high)));
    return 1 + validate_between(at->children[0], low, at, place) +
           validate_between(at->children[1], at, high, place);
}

size_t evqi_tree_validate(const evqi_record *root, evqi_place place) {
    return validate_between(root, NULL, NULL, place);
}
