#include <math.h>

#include "view.h"

enum { MARGIN = 16, LEFT_EDGE = FIELD_WIDTH + MARGIN, RIGHT_EDGE = WINDOW_WIDTH - MARGIN, ROW_HEIGHT = 21 };

typedef struct listing {
    SDL_Renderer *renderer;
    evq_phase phase;
    int y;
    int rows_left; /* below 0, it counts the events that did not fit */
} listing;

static Uint32 colour_of(const evq_pending *pending) {
    if (pending->period) return GREY;
    if (pending->event.target == SHIP) return CYAN;
    return pending->event.target == EVQ_ALL ? WHITE : ORANGE;
}

static bool draw_row(const evq_pending *pending, void *user) {
    listing *list = user;
    const evq_event *event = &pending->event;
    if (event->phase != list->phase || list->rows_left-- <= 0) return true;
    const double seconds = to_seconds(pending->time_left);
    const int bar = (int)((RIGHT_EDGE - LEFT_EDGE) * fmin(seconds / 5, 1));
    paint_box(list->renderer, LEFT_EDGE - 4, list->y - 2, bar + 8, ROW_HEIGHT - 2, STEEL);

    const char *name = evq_type_name(event->schema, event->type);
    const pen style = {LEFT_EDGE, list->y, 2, colour_of(pending), LEFT};
    if (event->target == EVQ_ALL || event->target == SHIP) {
        paint_text(list->renderer, style, "%s", name);
    } else {
        paint_text(list->renderer, style, "%s #%u", name, (unsigned)event->target);
    }
    paint_text(list->renderer, (pen){RIGHT_EDGE, list->y, 2, style.colour, RIGHT}, "+%.2f", seconds);
    list->y += ROW_HEIGHT;
    return true;
}

static void draw_phase(SDL_Renderer *renderer, evq_bus *bus, evq_phase phase, int y, int rows) {
    const double now = to_seconds(evq_now(bus, phase));
    paint_text(renderer, (pen){LEFT_EDGE, y, 2, YELLOW, LEFT}, "Pending in %s",
               arcade_schema.phases[phase].name);
    paint_text(renderer, (pen){RIGHT_EDGE, y, 2, YELLOW, RIGHT}, "%.2f", now);
    listing list = {renderer, phase, y + ROW_HEIGHT + 6, rows};
    evq_visit_pending(bus, draw_row, &list);
    if (list.rows_left >= 0) return;
    paint_text(renderer, (pen){LEFT_EDGE, list.y, 2, GREY, LEFT}, "and %d more", -list.rows_left);
}

void view_pending(SDL_Renderer *renderer, const arcade_game *game) {
    static const char *const help[] = {"<> steer   Space fire", "P  pause   R  rewind", "F5 save    F9 load"};
    paint_box(renderer, FIELD_WIDTH, 0, WINDOW_WIDTH - FIELD_WIDTH, WINDOW_HEIGHT, SLATE);
    draw_phase(renderer, game->bus, ARCADE_PHASE_PLAY, MARGIN, 17);
    draw_phase(renderer, game->bus, ARCADE_PHASE_UI, 428, 3);
    for (int i = 0; i < 3; i++) {
        paint_text(renderer, (pen){LEFT_EDGE, 528 + i * ROW_HEIGHT, 2, GREY, LEFT}, "%s", help[i]);
    }
}
