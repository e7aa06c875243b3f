add_executable(evq-demo main.c scene.c timeline.c)
target_link_libraries(evq-demo PRIVATE game_events)
set_target_properties(evq-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Not the whole timeline: people edit this scene to try evq, and that should not fail the tests.
add_test(NAME demo COMMAND evq-demo)
set_tests_properties(demo PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION
  "LevelStarted.*PlayerSpawned.*AlarmRang.*2\\.000 s  Blink.*never goes off.*4\\.000 s  Blink.*Ada gets off.*Brom gets off")
