/* Plays the game outside the tests. Built against 1.0, it wrote the golden files.
 *
 *   compat_play SEED   prints all that is hashed, to compare with what another version prints
 *   compat_play        writes the golden files to the current folder */
#include <stdlib.h>

#include <evq/log.h>

#include "stored.h"

static bytes hashes, packets, lines;

static bool write_file(const char *path, const bytes *content) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    const bool is_written = fwrite(content->data, 1, content->size, file) == content->size;
    return fclose(file) == 0 && is_written;
}

static evq_status store_before(evq_bus *bus, int act) {
    switch (act) {
    case 1:
        append_packets(bus, &packets);
        append_json(bus, &lines);
        return evq_save_file(bus, "town-v1.save");
    case OPEN_ACT: return evq_save_file(bus, "open-v1.save");
    case RECORDED_ACT: return evq_record_file(bus, "town-v1.evqlog", NULL);
    default: return EVQ_OK;
    }
}

static bool play_seed(uint32_t seed, bool stores, FILE *transcript) {
    evq_bus *bus = evq_create(&town_schema, NULL);
    bool is_sound = bus != NULL;
    for (int act = 0; is_sound && act < ACTS; act++) {
        is_sound = !stores || store_before(bus, act) == EVQ_OK;
        play(bus, seed, act, transcript, &hashes);
    }
    evq_destroy(bus);
    return is_sound;
}

int main(int argc, char **argv) {
    if (argc > 1) {
        const unsigned long seed = strtoul(argv[1], NULL, 10);
        if (seed >= FIRST_SEED && seed <= LAST_SEED) return !play_seed((uint32_t)seed, false, stdout);
        fprintf(stderr, "compat_play: the seed must be from %d to %d\n", FIRST_SEED, LAST_SEED);
        return 2;
    }
    for (uint32_t seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
        if (!play_seed(seed, seed == STORED_SEED, NULL)) return 1;
    }
    return !(write_file("hashes.txt", &hashes) && write_file("town-v1.packets", &packets) &&
             write_file("town-v1.jsonl", &lines));
}
