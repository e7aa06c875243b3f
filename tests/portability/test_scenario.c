/* Plays one game, which must give the same values on every platform and compiler.
 *
 *   scenario save FILE    plays from the start, and saves half way
 *   scenario load FILE    loads a save from any platform, and plays the second half */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <evq/save.h>

#include "play.h"

enum { HALF_WAY = 145, END = 300 };

/* A change to how evq numbers handles, hashes or encodes will move these. Copy in the new values, and run
 * scripts/portability to see that every platform agrees. */
#define FIRST_HALF_HEARD UINT64_C(0x48d77bb7f6179f25)
#define HALF_WAY_CHECKSUM UINT64_C(0x73bdbfedf7f6a719)
#define HALF_WAY_SAVE UINT64_C(0x515779fdd2d31384)
#define SECOND_HALF_HEARD UINT64_C(0x54b8beb2c1c0f591)
#define END_CHECKSUM UINT64_C(0x417b240150f356cb)

#define CHECK(expected, value) check(#expected, expected, value)

static uint8_t save[1 << 17];

static bool check(const char *name, uint64_t expected, uint64_t value) {
    printf("%-17s 0x%016llx%s\n", name, (unsigned long long)value, value == expected ? "" : " differs");
    return value == expected;
}

/* These use stdio rather than evq_save_file, which a bare-metal build lacks. */
static bool save_game(evq_bus *bus, const char *path) {
    evq_save_info info;
    FILE *file = evq_save(bus, save, sizeof save, &info) == EVQ_OK ? fopen(path, "wb") : NULL;
    if (!file) return false;
    const bool is_written = fwrite(save, 1, (size_t)info.size, file) == info.size;
    return fclose(file) == 0 && is_written;
}

static bool load_game(evq_bus *bus, const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    const size_t size = fread(save, 1, sizeof save, file);
    return fclose(file) == 0 && evq_load(bus, save, size, NULL, NULL) == EVQ_OK;
}

static uint64_t hash_save(evq_bus *bus) {
    evq_save_info info;
    return evq_save(bus, save, sizeof save, &info) == EVQ_OK ? hash_bytes(HASH_START, save, (size_t)info.size)
                                                             : 0;
}

int main(int argc, char **argv) {
    const bool is_saving = argc == 3 && strcmp(argv[1], "save") == 0;
    if (!is_saving && (argc != 3 || strcmp(argv[1], "load") != 0)) {
        fputs("usage: scenario save|load FILE\n", stderr);
        return EXIT_FAILURE;
    }
    uint64_t heard = HASH_START;
    evq_bus *bus = start_game(&heard);
    if (!bus) return EXIT_FAILURE;

    bool is_right = true;
    if (is_saving) {
        play_frames(bus, 0, HALF_WAY);
        is_right &= CHECK(FIRST_HALF_HEARD, heard);
    }
    if (!(is_saving ? save_game : load_game)(bus, argv[2])) {
        fprintf(stderr, "scenario: cannot %s %s\n", argv[1], argv[2]);
        is_right = false;
    }
    is_right &= CHECK(HALF_WAY_CHECKSUM, evq_checksum(bus));
    is_right &= CHECK(HALF_WAY_SAVE, hash_save(bus));

    heard = HASH_START;
    play_frames(bus, HALF_WAY, END);
    is_right &= CHECK(SECOND_HALF_HEARD, heard);
    is_right &= CHECK(END_CHECKSUM, evq_checksum(bus));

    const evq_stats stats = evq_get_stats(bus);
    printf("%lu delivered, %lu cancelled, %lu pending\n", (unsigned long)stats.delivered,
           (unsigned long)stats.cancelled, (unsigned long)evq_pending_count(bus));
    is_right &= evq_last_error(bus)->status == EVQ_OK;
    evq_destroy(bus);
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
