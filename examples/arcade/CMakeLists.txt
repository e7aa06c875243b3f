find_package(SDL2 CONFIG QUIET)
if(NOT TARGET SDL2::SDL2 OR SDL2_VERSION VERSION_LESS 2.0.18)
  message(STATUS "evq-arcade is left out: it needs SDL 2.0.18 or later (libsdl2-dev). scripts/arcade installs it.")
  return()
endif()

evq_add_events(arcade_events events.def)

add_library(arcade_game STATIC game.c history.c rules.c)
target_include_directories(arcade_game PUBLIC .)
target_link_libraries(arcade_game PUBLIC arcade_events $<$<BOOL:${UNIX}>:m>)

add_executable(evq-arcade main.c paint.c report.c view_field.c view_pending.c)
target_link_libraries(evq-arcade PRIVATE arcade_game $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2)
set_target_properties(evq-arcade PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(EVQ_BUILD_TESTS)
  add_subdirectory(tests)
endif()
