evq_host_only()
find_program(GDB_PROGRAM gdb)
if(NOT GDB_PROGRAM OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR EVQ_SANITIZE OR NOT TARGET evq_single_file)
  return()
endif()

evq_add_events(gdb_game_events game.def)
evq_add_events(gdb_dlc_events dlc.def IMPORTS gdb_game_events)
add_executable(gdb_debuggee debuggee.c)
target_link_libraries(gdb_debuggee PRIVATE gdb_dlc_events)
target_compile_options(gdb_debuggee PRIVATE -O0 -g)

# The printers read evq's debug information. If libevq has none, the program gets a copy of evq that has.
if(NOT CMAKE_BUILD_TYPE MATCHES "^(Debug|RelWithDebInfo)$")
  set(single_file "${PROJECT_BINARY_DIR}/single-file/evq.c")
  set_source_files_properties("${single_file}" PROPERTIES GENERATED ON)
  target_sources(gdb_debuggee PRIVATE "${single_file}")
  add_dependencies(gdb_debuggee evq_single_file)
endif()

include(../codegen/Pytest.cmake)
evq_add_pytest(gdb_printers test_printers.py)
if(TEST gdb_printers)
  set_property(TEST gdb_printers APPEND PROPERTY
    ENVIRONMENT "GDB=${GDB_PROGRAM}" "EVQ_DEBUGGEE=$<TARGET_FILE:gdb_debuggee>")
endif()
