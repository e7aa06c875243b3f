evq_add_events(desk_events events.def)

add_library(queueing_centre STATIC centre.c)
target_link_libraries(queueing_centre PUBLIC desk_events "$<$<BOOL:${UNIX}>:m>")

add_executable(evq-queueing main.c)
target_link_libraries(evq-queueing PRIVATE queueing_centre)
set_target_properties(evq-queueing PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

if(EVQ_BUILD_TESTS)
  add_executable(test_erlang test_erlang.c)
  target_link_libraries(test_erlang PRIVATE queueing_centre)
  add_test(NAME queueing COMMAND test_erlang)
  set_tests_properties(queueing PROPERTIES LABELS examples)
endif()
