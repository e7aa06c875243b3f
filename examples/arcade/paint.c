#include "paint.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LETTER_WIDTH = 6, LETTER_HEIGHT = 8, PER_BAND = 17 };

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.!+#<>";

/* clang-format off */
static const char font[][LETTER_HEIGHT][PER_BAND * LETTER_WIDTH + 1] = {
    {
        " ###  ####   #### ####  ##### #####  #### #   # #####     # #   # #     #   # #   #  ###  ####   ###",
        "#   # #   # #     #   # #     #     #     #   #   #       # #   # #     ## ## ##  # #   # #   # #   #",
        "#   # #   # #     #   # #     #     #     #   #   #       # #  #  #     # # # # # # #   # #   # #   #",
        "##### ####  #     #   # ####  ####  #  ## #####   #       # ###   #     #   # #  ## #   # ####  #   #",
        "#   # #   # #     #   # #     #     #   # #   #   #       # #  #  #     #   # #   # #   # #     #   #",
        "#   # #   # #     #   # #     #     #   # #   #   #   #   # #   # #     #   # #   # #   # #     #  #",
        "#   # ####   #### ####  ##### #      #### #   # #####  ###  #   # ##### #   # #   #  ###  #      ## #",
        "",
    },
    {
        "####   #### ##### #   # #   # #   # #   # #   # #####       #               #         ###       #",
        "#   # #       #   #   # #   # #   # #   # #   #     #       #               #        #          #",
        "#   # #       #   #   # #   # #   #  # #   # #     #   ###  ####   ####  ####  ###  ####   #### ####",
        "####   ###    #   #   # #   # #   #   #     #     #       # #   # #     #   # #   #  #    #   # #   #",
        "#   #     #   #   #   #  # #  # # #  # #    #    #     #### #   # #     #   # #####  #    #   # #   #",
        "#   #     #   #   #   #  # #  ## ## #   #   #   #     #   # #   # #     #   # #      #     #### #   #",
        "#   # ####    #    ###    #   #   # #   #   #   #####  #### ####   ####  ####  ####  #        # #   #",
        "                                                                                          ####",
    },
    {
        "  #      #  #      ##                                              #",
        "            #       #                                              #",
        " ##     ##  #   #   #   ####  ####   ###  ####   #### # ###  #### ####  #   # #   # #   # #   # #   #",
        "  #      #  #  #    #   # # # #   # #   # #   # #   # ##    #      #    #   # #   # #   #  # #  #   #",
        "  #      #  ###     #   # # # #   # #   # #   # #   # #      ###   #    #   #  # #  # # #   #   #   #",
        "  #      #  #  #    #   # # # #   # #   # #   # #   # #         #  #    #   #  # #  # # #  # #   ####",
        " ###     #  #   #    ## # # # #   #  ###  ####   #### #     ####    ###  ####   #    # #  #   #     #",
        "      ###                                 #         #                                           ####",
    },
    {
        "       ###    #   ####  ####  #   # #####  ###  #####  ###   ###          #                   # #",
        "      #   # ###       #     # #   # #     #         # #   # #   #         #     #    # #     ## ##",
        "##### #   #   #       #     # #   # #     #         # #   # #   #         #     #   #####   ### ###",
        "   #  # # #   #    ###   ###  ##### ####  ####     #   ###   ####         #   #####  # #   #### ####",
        "  #   #   #   #   #         #     #     # #   #   #   #   #     #         #     #   #####   ### ###",
        " #    #   #   #   #         #     #     # #   #   #   #   #     #               #    # #     ## ##",
        "#####  ###  ##### ##### ####      # ####   ###    #    ###   ###    #     #                   # #",
        "",
    },
};
/* clang-format on */

static SDL_Color to_sdl(Uint32 colour) {
    return (SDL_Color){(Uint8)(colour >> 16), (Uint8)(colour >> 8), (Uint8)colour, SDL_ALPHA_OPAQUE};
}

static void use_colour(SDL_Renderer *renderer, Uint32 colour) {
    const SDL_Color parts = to_sdl(colour);
    SDL_SetRenderDrawColor(renderer, parts.r, parts.g, parts.b, parts.a);
}

void paint_box(SDL_Renderer *renderer, int x, int y, int width, int height, Uint32 colour) {
    if (width <= 0) return;
    use_colour(renderer, colour);
    SDL_RenderFillRect(renderer, &(SDL_Rect){x, y, width, height});
}

void paint_outline(SDL_Renderer *renderer, const SDL_FPoint *corners, int count, Uint32 colour) {
    use_colour(renderer, colour);
    SDL_RenderDrawLinesF(renderer, corners, count);
    SDL_RenderDrawLineF(renderer, corners[count - 1].x, corners[count - 1].y, corners[0].x, corners[0].y);
}

void paint_polygon(SDL_Renderer *renderer, SDL_FPoint centre, const SDL_FPoint *corners, int count,
                   Uint32 colour) {
    for (int i = 0; i < count; i++) {
        const SDL_Vertex triangle[] = {{.position = centre, .color = to_sdl(colour)},
                                       {.position = corners[i], .color = to_sdl(colour)},
                                       {.position = corners[(i + 1) % count], .color = to_sdl(colour)}};
        SDL_RenderGeometry(renderer, NULL, triangle, 3, NULL, 0);
    }
}

/* What the font lacks is a space. */
static void paint_letter(SDL_Renderer *renderer, pen style, char letter) {
    const char *found = strchr(letters, letter);
    if (!found) return;
    const int band = (int)(found - letters) / PER_BAND;
    const int left = (int)(found - letters) % PER_BAND * LETTER_WIDTH;
    SDL_Rect dots[LETTER_WIDTH * LETTER_HEIGHT];
    int count = 0;
    for (int y = 0; y < LETTER_HEIGHT; y++) {
        for (int x = 0; x < LETTER_WIDTH; x++) {
            if (font[band][y][left + x] != '#') continue;
            dots[count++] =
                (SDL_Rect){style.x + x * style.size, style.y + y * style.size, style.size, style.size};
        }
    }
    SDL_RenderFillRects(renderer, dots, count);
}

void paint_text(SDL_Renderer *renderer, pen style, const char *format, ...) {
    char text[80];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    const int width = ((int)strlen(text) * LETTER_WIDTH - 1) * style.size;
    if (style.align != LEFT) style.x -= style.align == RIGHT ? width : width / 2;
    use_colour(renderer, style.colour);
    for (const char *letter = text; *letter; letter++) {
        paint_letter(renderer, style, *letter);
        style.x += LETTER_WIDTH * style.size;
    }
}
