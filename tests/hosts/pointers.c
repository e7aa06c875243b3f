/* Calls generated functions through pointers, as an engine's tables and templates do. It is C and C++. */
#include "game_events.h"

bool relay(evq_bus *bus, evq_reader *reader, evq_writer *writer);

bool relay(evq_bus *bus, evq_reader *reader, evq_writer *writer) {
    evq_status (*decode)(evq_reader *, game_hit_args *, evq_error *) = game_decode_hit;
    evq_status (*encode)(evq_writer *, game_hit_args, evq_error *) = game_encode_hit;
    evq_handle (*post)(evq_bus *, evq_target, game_hit_args, evq_when) = game_post_hit;
    evq_flow (*send)(evq_bus *, evq_target, game_hit_args) = game_send_hit;
    game_hit_args hit;
    return decode(reader, &hit, NULL) == EVQ_OK && encode(writer, hit, NULL) == EVQ_OK &&
           post(bus, 1, hit, evq_asap()).id && send(bus, 1, hit) == EVQ_PASS;
}
