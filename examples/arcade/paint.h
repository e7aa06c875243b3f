/* Boxes, polygons and text on an SDL renderer. Colours are 0xRRGGBB. */
#ifndef ARCADE_PAINT_H
#define ARCADE_PAINT_H

#include <SDL.h>
#include <evq/compiler.h>

enum { BLACK = 0x0b0e1f, SLATE = 0x161b33, STEEL = 0x2c3560, GREY = 0x8891b8, WHITE = 0xf0f3ff };
enum { CYAN = 0x4fe0f5, GREEN = 0x6df08c, YELLOW = 0xffd75e, ORANGE = 0xff9440, RED = 0xff5470 };

enum { MAX_CORNERS = 32 };

typedef enum alignment { LEFT, CENTRE, RIGHT } alignment;

/* Where text goes. A letter takes 6 by 8 dots, and a dot is `size` pixels square. */
typedef struct pen {
    int x, y, size;
    Uint32 colour;
    alignment align;
} pen;

void paint_box(SDL_Renderer *renderer, int x, int y, int width, int height, Uint32 colour);
void paint_outline(SDL_Renderer *renderer, const SDL_FPoint *corners, int count, Uint32 colour);

/* Every corner must be in plain sight of `centre`. */
void paint_polygon(SDL_Renderer *renderer, SDL_FPoint centre, const SDL_FPoint *corners, int count,
                   Uint32 colour);

EVQ_PRINTF(3, 4) void paint_text(SDL_Renderer *renderer, pen style, const char *format, ...);

#endif
