evq_host_only()
find_program(GDB_PROGRAM gdb)
# The printers read libevq's debug information.
if(NOT GDB_PROGRAM OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR EVQ_SANITIZE
   OR NOT CMAKE_BUILD_TYPE MATCHES "^(Debug|RelWithDebInfo)$")
  return()
endif()

evq_add_events(gdb_game_events game.def)
evq_add_events(gdb_dlc_events dlc.def IMPORTS gdb_game_events)
add_executable(gdb_debuggee debuggee.c)
target_link_libraries(gdb_debuggee PRIVATE gdb_dlc_events)
target_compile_options(gdb_debuggee PRIVATE -O0)

include(../codegen/Pytest.cmake)
evq_add_pytest(gdb_printers test_printers.py)
if(TEST gdb_printers)
  set_property(TEST gdb_printers APPEND PROPERTY
    ENVIRONMENT "GDB=${GDB_PROGRAM}" "EVQ_DEBUGGEE=$<TARGET_FILE:gdb_debuggee>")
endif()
