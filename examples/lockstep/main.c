/* Lockstep: only the players' orders cross the network, and each peer simulates the whole game.
 *
 * The peers first swap hellos. Then, each turn, they swap one message: a Turn, followed by any orders. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <evq/packet.h>

#include "net.h"
#include "siege.h"

enum { TURNS = 300, MESSAGE_SIZE = 256 };

static const char usage[] = "Usage: evq-lockstep host [PORT] [OPTION...]\n"
                            "       evq-lockstep join PORT [OPTION...]\n"
                            "  --wait SECONDS  how long to wait for the peer; the default is 60\n"
                            "  --cheat         take some gold without an order, to see the desync caught\n";

typedef struct peer {
    evq_target player; /* 0 hosts and 1 joins */
    bool is_cheating;
    uint32_t whim; /* stands in for a person; the other peer does not know it */
    net link;
    siege game;
} peer;

static bool refuse(const char *what, const evq_error *error) {
    fprintf(stderr, "evq-lockstep: refusing %s: %s\n", what, error->message);
    return false;
}

static bool greet(net *link) {
    uint8_t hello[EVQ_HELLO_SIZE];
    evq_writer writer = evq_make_writer(hello, sizeof hello);
    evq_encode_hello(&writer, &siege_schema, NULL);
    ENetPacket *answer = net_exchange(link, writer.data, writer.size);
    if (!answer) return false;
    evq_reader reader = evq_make_reader(answer->data, answer->dataLength, NULL, 0);
    evq_error error;
    const evq_status status = evq_decode_hello(&reader, &siege_schema, &error);
    enet_packet_destroy(answer);
    return status == EVQ_OK || refuse("the peer", &error);
}

/* All of these fit in a message together. */
static void write_orders(peer *self, uint32_t turn, evq_writer *writer) {
    self->whim = self->whim * 1664525U + 1013904223U;
    const uint8_t soldiers = (uint8_t)(1 + (self->whim >> 29));
    const uint32_t roll = (self->whim >> 16) % 100;
    if (roll < 10) siege_encode_recruit(writer, siege_make_recruit(soldiers), NULL);
    if (roll < 2 || roll > 95) siege_encode_raid(writer, siege_make_raid(soldiers), NULL);
    if (turn == 100 + 100 * self->player) {
        siege_encode_taunt(writer, siege_make_taunt(self->player ? "Come and get it" : "Nice gold"), NULL);
    }
}

static bool read_turn(evq_reader *reader, siege_turn_args ours) {
    siege_turn_args theirs;
    evq_error error;
    if (siege_decode_turn(reader, &theirs, &error) != EVQ_OK) return refuse("a message", &error);
    if (theirs.number == ours.number && theirs.checksum == ours.checksum) return true;
    fprintf(stderr, "evq-lockstep: desync at turn %" PRIu32 ": %016" PRIx64 " here, %016" PRIx64 " there\n",
            ours.number, ours.checksum, theirs.checksum);
    return false;
}

/* The target is whoever sent the message, and only orders pass, so nobody can grant themselves a Harvest. */
static bool post_orders(evq_bus *bus, evq_target player, siege_turn_args turn, const void *data,
                        size_t size) {
    uint8_t scratch[MESSAGE_SIZE];
    evq_reader reader = evq_make_reader(data, size, scratch, sizeof scratch);
    if (!read_turn(&reader, turn)) return false;
    while (reader.position < reader.size) {
        evq_event order;
        evq_error error;
        if (siege_decode(&reader, &order, &error) != EVQ_OK) return refuse("a message", &error);
        if (!siege_as_order(&order)) {
            fprintf(stderr, "evq-lockstep: refusing %s: not an order\n",
                    evq_type_name(order.schema, order.type));
            return false;
        }
        if (!evq_repost(bus, &order, player, evq_at(turn.number)).id) return false;
        reader.scratch_used = 0; /* the bus has its own copy */
    }
    return true;
}

static bool play_turn(peer *self, uint32_t number) {
    const siege_turn_args turn = siege_make_turn(number, siege_checksum(&self->game));
    uint8_t ours[MESSAGE_SIZE];
    evq_writer writer = evq_make_writer(ours, sizeof ours);
    siege_encode_turn(&writer, turn, NULL);
    write_orders(self, number, &writer);
    ENetPacket *theirs = net_exchange(&self->link, writer.data, writer.size);
    if (!theirs) return false;

    /* Both peers post player 0's orders first, since the order of posting is part of the state. */
    bool is_sound = true;
    for (evq_target player = 0; is_sound && player < PLAYERS; player++) {
        is_sound = player == self->player
                       ? post_orders(self->game.bus, player, turn, writer.data, writer.size)
                       : post_orders(self->game.bus, player, turn, theirs->data, theirs->dataLength);
    }
    enet_packet_destroy(theirs);
    return is_sound && evq_dispatch(self->game.bus, number) == EVQ_OK;
}

static bool play(peer *self) {
    for (uint32_t turn = 1; turn <= TURNS; turn++) {
        if (self->is_cheating && turn == TURNS / 2) self->game.castles[self->player].gold += 1000;
        if (!play_turn(self, turn)) return false;
    }
    for (int player = 0; player < PLAYERS; player++) {
        const castle *home = &self->game.castles[player];
        printf("player %d has %" PRIu32 " gold and %" PRIu32 " soldiers\n", player, home->gold,
               home->soldiers);
    }
    printf("checksum after %d turns: %016" PRIx64 "\n", TURNS, siege_checksum(&self->game));
    return true;
}

static bool parse_number(const char *text, uint16_t *number) {
    char *end;
    const unsigned long value = strtoul(text, &end, 10);
    *number = (uint16_t)value;
    return end != text && !*end && value <= UINT16_MAX;
}

static bool parse_arguments(int argc, char **argv, peer *self, uint16_t *port) {
    if (argc < 2 || (strcmp(argv[1], "host") != 0 && strcmp(argv[1], "join") != 0)) return false;
    self->player = strcmp(argv[1], "join") == 0;
    uint16_t seconds = 60;
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "--cheat") == 0) {
            self->is_cheating = true;
        } else if (strcmp(argv[i], "--wait") == 0) {
            if (++i == argc || !parse_number(argv[i], &seconds)) return false;
        } else if (*port || !parse_number(argv[i], port)) {
            return false;
        }
    }
    self->link.patience_ms = seconds * 1000U;
    return self->player == 0 || *port;
}

int main(int argc, char **argv) {
    peer self = {0};
    uint16_t port = 0;
    if (!parse_arguments(argc, argv, &self, &port)) {
        fputs(usage, stderr);
        return 2;
    }
    self.whim = (uint32_t)time(NULL) << self.player;
    if (!siege_start(&self.game)) return EXIT_FAILURE;
    const bool is_connected = self.player == 0 ? net_host(&self.link, port) : net_join(&self.link, port);
    const bool has_finished = is_connected && greet(&self.link) && play(&self);
    net_close(&self.link);
    evq_destroy(self.game.bus);
    return has_finished ? EXIT_SUCCESS : EXIT_FAILURE;
}
