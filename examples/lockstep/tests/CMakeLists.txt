find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  return()
endif()

# The same program, built on patched.def.
evq_add_events(patched_siege_events patched.def)
file(CONFIGURE OUTPUT siege_events.h CONTENT "#include \"patched_siege_events.h\"\n")
add_executable(patched_lockstep ../main.c ../siege.c)
target_include_directories(patched_lockstep PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(patched_lockstep PRIVATE patched_siege_events lockstep_net)
set_target_properties(patched_lockstep PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME lockstep COMMAND Python3::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/peers.py"
  $<TARGET_FILE:evq-lockstep> $<TARGET_FILE:patched_lockstep>)
set_tests_properties(lockstep PROPERTIES LABELS examples)
