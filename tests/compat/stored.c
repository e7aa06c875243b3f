#include "stored.h"

#include <inttypes.h>
#include <string.h>

#include <evq/json.h>
#include <evq/packet.h>

bool append(const void *data, size_t size, void *to) {
    bytes *out = to;
    if (size >= sizeof out->data - out->size) return false;
    memcpy(out->data + out->size, data, size);
    out->size += size;
    out->data[out->size] = 0;
    return true;
}

void append_hashes(const game_state *game, uint32_t seed, int act, bytes *hashes) {
    char line[128];
    snprintf(line, sizeof line, "seed %d act %d handlers %016" PRIx64 " loop %016" PRIx64 "\n", (int)seed,
             act, game->handlers.hash, game->loop.hash);
    append(line, strlen(line), hashes);
}

void play(evq_bus *bus, uint32_t seed, int act, FILE *transcript, bytes *hashes) {
    game_state game;
    begin_act(&game, bus, seed, act, transcript);
    play_act(&game, act);
    end_act(&game);
    append_hashes(&game, seed, act, hashes);
}

static bool append_packet(const evq_pending *pending, void *packets) {
    uint8_t packet[1024];
    evq_writer writer = evq_make_writer(packet, sizeof packet);
    return town_encode(&writer, &pending->event, NULL) == EVQ_OK && append(packet, writer.size, packets);
}

void append_packets(evq_bus *bus, bytes *packets) {
    uint8_t hello[EVQ_HELLO_SIZE];
    evq_writer writer = evq_make_writer(hello, sizeof hello);
    evq_encode_hello(&writer, &town_schema, NULL);
    append(hello, writer.size, packets);
    evq_visit_pending(bus, append_packet, packets);
}

static bool append_line(const evq_pending *pending, void *lines) {
    char line[2048];
    size_t length;
    return evq_json_write(&pending->event, line, sizeof line, &length, NULL) == EVQ_OK &&
           append(line, length, lines) && append("\n", 1, lines);
}

void append_json(evq_bus *bus, bytes *lines) {
    evq_visit_pending(bus, append_line, lines);
}
