evq_add_events(story_events story.def)
evq_add_events(trace_dlc_events dlc.def)
evq_add_test(trace SOURCES test_trace.c LINK story_events trace_dlc_events)

find_program(GDB_PROGRAM gdb)
if(GDB_PROGRAM AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING AND NOT EVQ_SANITIZE)
  add_executable(debuggee debuggee.c)
  target_link_libraries(debuggee PRIVATE story_events)
  target_compile_options(debuggee PRIVATE -g -O0)
  add_test(NAME trace_from_gdb COMMAND "${GDB_PROGRAM}" -nx -batch -ex "break on_hit" -ex run
    -ex "call (void)evq_why(event->bus)" $<TARGET_FILE:debuggee>)
  set_tests_properties(trace_from_gdb PROPERTIES
    PASS_REGULAR_EXPRESSION "Hit for 7 at 15 \\(running\\), posted at [^\n]*debuggee.c:8\n  caused by Shot"
    SKIP_REGULAR_EXPRESSION "ptrace: Operation not permitted")
endif()
