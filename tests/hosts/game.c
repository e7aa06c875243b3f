/* Prints events that have been through a post, a save and JSON. test_hosts.py knows what must come out. */
#include "every_header.h"

void post_from_cpp(evq_bus *bus);

static evq_flow print(const evq_event *event, void *user) {
    char line[200];
    (void)user;
    if (evq_json_write(event, line, sizeof line, NULL, NULL) == EVQ_OK) puts(line);
    return EVQ_PASS;
}

static evq_flow print_amount(const evq_event *event, const game_hit_args *hit, void *user) {
    (void)user;
    printf("%u at %d\n", hit->amount, (int)event->time);
    return EVQ_PASS;
}

/* From their bits, since -ffast-math lets the compiler assume that there are no such values. */
static game_ray_args endless_ray(void) {
    static const uint16_t steps[] = {1, 2};
    const uint32_t infinity = 0x7f800000;
    const uint64_t not_a_number = 0x7ff8000000000000;
    game_ray_args ray = {.steps = {.items = steps, .count = 2}, .tag = evq_int(-5)};
    memcpy(&ray.range, &infinity, sizeof infinity);
    memcpy(&ray.far_plane, &not_a_number, sizeof not_a_number);
    return ray;
}

int main(void) {
    static char save[4096];
    static const char too_far[] = "{\"event\":\"Ray\",\"args\":{\"range\":1e60}}";
    evq_save_info info;
    evq_bus *bus = evq_create(&game_schema, NULL);
    post_from_cpp(bus);
    evq_on_any(bus, EVQ_ALL, print, NULL);
    game_on_hit(bus, 1, print_amount, NULL);
    game_post_hit(bus, 1, game_make_hit(2, 1000, "axe"), evq_after(evq_ms(1.5)));
    game_post_ray(bus, 1, endless_ray(), evq_at(2000));
    if (evq_save(bus, save, sizeof save, &info) != EVQ_OK) return 1;
    if (evq_load(bus, save, (size_t)info.size, NULL, NULL) != EVQ_OK) return 1;
    evq_dispatch(bus, 2000);
    evq_destroy(bus);
    return evq_json_read(&game_schema, too_far, strlen(too_far), NULL, NULL, NULL) != NULL;
}
