/* Records in the order of evqi_goes_before, for when no list or array will do. It needs no memory.
 *
 * It is a treap: a search tree in which no record weighs more than its parent. The weight is a hash of the
 * handle, so the depth is about log n whatever the order of adding. A record's time, priority and order must
 * not change while it is in a tree. */
#ifndef EVQI_TREE_H
#define EVQI_TREE_H

#include "core/record.h"

void evqi_tree_add(evqi_record **root, evqi_record *record);
void evqi_tree_remove(evqi_record **root, const evqi_record *record);

/* What points to the first record, or to NULL if there is none. Set it to that record's second child to
 * remove it. */
evqi_record **evqi_tree_first(evqi_record **root);

/* The first record that `probe` goes before, or NULL. */
evqi_record *evqi_tree_after(evqi_record *root, const evqi_record *probe);

/* Returns how many records there are, all of which must be in `place`. */
size_t evqi_tree_validate(const evqi_record *root, evqi_place place);

#endif
