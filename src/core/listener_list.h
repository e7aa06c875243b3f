/* Doubly linked lists of listeners. `link` says which of a listener's links a list uses. */
#ifndef EVQI_LISTENER_LIST_H
#define EVQI_LISTENER_LIST_H

#include "core/listeners.h"

static inline evqi_listener *evqi_list_last(evqi_listener *const *list, evqi_link link) {
    return *list ? (*list)->previous[link] : NULL;
}

/* With `before` NULL, it goes first. */
static inline void evqi_list_insert(evqi_listener **list, evqi_link link, evqi_listener *before,
                                    evqi_listener *listener) {
    evqi_listener **place = before ? &before->next[link] : list;
    evqi_listener *after = *place;
    listener->next[link] = after;
    listener->previous[link] = before ? before : evqi_list_last(list, link);
    *place = listener;
    (after ? after : *list)->previous[link] = listener;
}

static inline void evqi_list_append(evqi_listener **list, evqi_link link, evqi_listener *listener) {
    evqi_list_insert(list, link, evqi_list_last(list, link), listener);
}

static inline void evqi_list_insert_in_order(evqi_listener **list, evqi_link link, evqi_listener *listener) {
    evqi_listener *before = evqi_list_last(list, link);
    while (before && EVQ_UNLIKELY(evqi_listener_precedes(listener, before)))
        before = before == *list ? NULL : before->previous[link];
    evqi_list_insert(list, link, before, listener);
}

static inline void evqi_list_remove(evqi_listener **list, evqi_link link, const evqi_listener *listener) {
    EVQ_ASSUME(*list);
    evqi_listener *after = listener->next[link];
    (after ? after : *list)->previous[link] = listener->previous[link];
    *(listener == *list ? list : &listener->previous[link]->next[link]) = after;
}

/* A merge sort that moves the first `count` listeners of `*list` to a list of their own. */
static inline evqi_listener *evqi_list_sort_some(evqi_listener **list, evqi_link link, size_t count) {
    evqi_listener *sorted = NULL;
    evqi_listener *halves[2] = {NULL, NULL};
    if (count > 1) {
        halves[0] = evqi_list_sort_some(list, link, count / 2);
        halves[1] = evqi_list_sort_some(list, link, count - count / 2);
    } else if (*list) {
        halves[0] = *list;
        *list = halves[0]->next[link];
        halves[0]->next[link] = NULL;
    }
    while (halves[0] || halves[1]) {
        const bool second = !halves[0] || (halves[1] && evqi_listener_precedes(halves[1], halves[0]));
        evqi_listener *listener = second ? halves[1] : halves[0];
        halves[second] = listener->next[link];
        evqi_list_append(&sorted, link, listener);
    }
    return sorted;
}

static inline void evqi_list_sort(evqi_listener **list, evqi_link link) {
    size_t count = 0;
    for (const evqi_listener *listener = *list; listener; listener = listener->next[link]) count++;
    evqi_listener *sorted = evqi_list_sort_some(list, link, count);
    *list = sorted;
}

#endif
