add_executable(evq-demo main.c scene.c timeline.c)
target_link_libraries(evq-demo PRIVATE game_events)
set_target_properties(evq-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Not the whole timeline: people edit this scene to try evq, and that should not fail the tests.
add_test(NAME demo COMMAND evq-demo)
set_tests_properties(demo PROPERTIES LABELS examples PASS_REGULAR_EXPRESSION
  "LevelStarted.*PlayerSpawned.*AlarmRang.*2\\.000 s  Blink.*never goes off.*4\\.000 s  Blink.*Ada gets off.*Brom gets off")

add_test(NAME demo_record COMMAND evq-demo --record scene.evqlog)
add_test(NAME demo_replay COMMAND evq-demo --replay scene.evqlog)
set_tests_properties(demo_record PROPERTIES LABELS examples FIXTURES_SETUP scene_log)
set_tests_properties(demo_replay PROPERTIES LABELS examples FIXTURES_REQUIRED scene_log
  PASS_REGULAR_EXPRESSION "LevelStarted.*never goes off.*Brom gets off.*The replay matches the log")
