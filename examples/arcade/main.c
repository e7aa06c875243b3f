/* The window, the keyboard and the main loop. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "mods.h"
#include "report.h"
#include "view.h"

static const char usage[] = "Usage: evq-arcade [--seed NUMBER] [--save FILE] [--mods FOLDER] [--report]\n"
                            "  --seed    chooses the rocks; the default is new ones each time\n"
                            "  --save    the file for F5 and F9; the default is arcade.save\n"
                            "  --mods    the folder of Lua mods; the default is examples/arcade/mods\n"
                            "  --report  prints each frame's state as a line of JSON\n";

typedef struct options {
    uint32_t seed;
    const char *save_path;
    const char *mods_path;
    bool is_reporting;
} options;

static bool parse_options(int argc, char **argv, options *chosen) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--report") == 0) {
            chosen->is_reporting = true;
        } else if (strcmp(argv[i], "--save") == 0 && i + 1 < argc) {
            chosen->save_path = argv[++i];
        } else if (strcmp(argv[i], "--mods") == 0 && i + 1 < argc) {
            chosen->mods_path = argv[++i];
        } else if (strcmp(argv[i], "--seed") == 0 && i + 1 < argc) {
            char *end;
            chosen->seed = (uint32_t)strtoul(argv[++i], &end, 10);
            if (*end || end == argv[i]) return false;
        } else {
            return false;
        }
    }
    return true;
}

/* Returns false to quit. */
static bool read_presses(arcade_game *game, const char *save_path) {
    for (SDL_Event input; SDL_PollEvent(&input);) {
        if (input.type == SDL_QUIT) return false;
        if (input.type != SDL_KEYDOWN || input.key.repeat) continue;
        switch (input.key.keysym.sym) {
        case SDLK_ESCAPE: return false;
        case SDLK_p: arcade_post_pause(game->bus, EVQ_ALL, evq_asap()); break;
        case SDLK_F5: game_save(game, save_path); break;
        case SDLK_F9: game_load(game, save_path); break;
        case SDLK_RETURN: game_restart(game, game->world.random); break;
        default: break;
        }
    }
    return true;
}

static controls read_held_keys(void) {
    const Uint8 *keys = SDL_GetKeyboardState(NULL);
    return (controls){.steering = (int8_t)(keys[SDL_SCANCODE_RIGHT] - keys[SDL_SCANCODE_LEFT]),
                      .is_firing = keys[SDL_SCANCODE_SPACE],
                      .is_rewinding = keys[SDL_GetScancodeFromKey(SDLK_r)]};
}

static void play(SDL_Renderer *renderer, arcade_game *game, const options *chosen) {
    enum { SHORTEST_FRAME_MS = 12, LONGEST_FRAME_MS = 50 }; /* without vsync, and after a stall */
    Uint32 last = SDL_GetTicks();
    while (read_presses(game, chosen->save_path)) {
        const Uint32 now = SDL_GetTicks();
        game_advance(game, read_held_keys(), evq_ms(SDL_min(now - last, LONGEST_FRAME_MS)));
        last = now;
        paint_box(renderer, 0, 0, WINDOW_WIDTH, WINDOW_HEIGHT, BLACK);
        SDL_RenderClear(renderer);
        view_field(renderer, game);
        view_pending(renderer, game);
        SDL_RenderPresent(renderer);
        if (chosen->is_reporting) report_frame(game);
        const Uint32 spent = SDL_GetTicks() - now;
        if (spent < SHORTEST_FRAME_MS) SDL_Delay(SHORTEST_FRAME_MS - spent);
    }
}

static bool play_in_window(arcade_game *game, const options *chosen) {
    SDL_Window *window = SDL_CreateWindow("evq arcade", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          WINDOW_WIDTH, WINDOW_HEIGHT, SDL_WINDOW_RESIZABLE);
    if (!window) return false;
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC);
    if (renderer) {
        SDL_RenderSetLogicalSize(renderer, WINDOW_WIDTH, WINDOW_HEIGHT);
        play(renderer, game, chosen);
        SDL_DestroyRenderer(renderer);
    }
    SDL_DestroyWindow(window);
    return renderer != NULL;
}

/* Without a display, SDL falls back on a driver that shows nothing, and the game would seem to hang. */
static bool start_video(void) {
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return false;
    if (strcmp(SDL_GetCurrentVideoDriver(), "offscreen") != 0) return true;
    SDL_SetError("there is no display");
    return false;
}

int main(int argc, char **argv) {
    options chosen = {.seed = (uint32_t)time(NULL), .save_path = "arcade.save", .mods_path = ARCADE_MODS};
    if (!parse_options(argc, argv, &chosen)) {
        fputs(usage, stderr);
        return 2;
    }
    arcade_game *game = game_create(chosen.seed);
    if (!game) return EXIT_FAILURE;
    struct lua_State *mods = mods_open(game->bus, chosen.mods_path);
    const bool has_played = start_video() && play_in_window(game, &chosen);
    if (!has_played) fprintf(stderr, "evq-arcade: cannot open a window: %s\n", SDL_GetError());
    SDL_Quit();
    mods_close(mods);
    game_destroy(game);
    return has_played ? EXIT_SUCCESS : EXIT_FAILURE;
}
