#include "log/handles.h"

#include "base/hash.h"

enum { FEWEST_HANDLE_CHAINS = 32 };

static evqi_by_handle **chain_of_handle(const evqi_handles *handles, uint64_t handle) {
    return &handles->chains[evqi_hash(handle, (uint32_t)handles->chain_count)];
}

static void chain_by_handle(evqi_handles *handles, evqi_by_handle *entry) {
    evqi_by_handle **chain = chain_of_handle(handles, entry->handle);
    entry->next = *chain;
    *chain = entry;
    handles->count++;
}

evqi_by_handle *evqi_handles_clear(evqi_handles *handles, evqi_memory *memory) {
    evqi_by_handle *list = NULL;
    for (size_t i = 0; i < handles->chain_count; i++) {
        for (evqi_by_handle *entry = handles->chains[i], *next; entry; entry = next) {
            next = entry->next;
            entry->next = list;
            list = entry;
        }
    }
    evqi_memory_release(memory, handles->chains, handles->chain_count * sizeof(evqi_by_handle *));
    *handles = (evqi_handles){0};
    return list;
}

static bool add_chains(evqi_handles *handles, evqi_memory *memory) {
    const size_t count = 2 * handles->chain_count + FEWEST_HANDLE_CHAINS;
    evqi_by_handle **chains = evqi_memory_allocate(memory, count * sizeof(evqi_by_handle *));
    if (!chains) return false;
    for (size_t i = 0; i < count; i++) chains[i] = NULL;
    evqi_by_handle *entry = evqi_handles_clear(handles, memory);
    *handles = (evqi_handles){.chains = chains, .chain_count = count};
    for (evqi_by_handle *next; entry; entry = next) {
        next = entry->next;
        chain_by_handle(handles, entry);
    }
    return true;
}

bool evqi_handles_add(evqi_handles *handles, evqi_memory *memory, evqi_by_handle *entry) {
    if (handles->count == handles->chain_count && !add_chains(handles, memory)) return false;
    chain_by_handle(handles, entry);
    return true;
}

void evqi_handles_remove(evqi_handles *handles, const evqi_by_handle *entry) {
    evqi_by_handle **link = chain_of_handle(handles, entry->handle);
    while (*link != entry) link = &(*link)->next;
    *link = entry->next;
    handles->count--;
}

evqi_by_handle *evqi_handles_find(const evqi_handles *handles, uint64_t handle) {
    evqi_by_handle *entry = handles->count ? *chain_of_handle(handles, handle) : NULL;
    while (entry && entry->handle != handle) entry = entry->next;
    return entry;
}
