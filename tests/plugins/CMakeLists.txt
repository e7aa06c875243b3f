evq_host_only()

# The test calls the compilers itself. scripts/portability also runs it with MinGW and Wine.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT TARGET evq_single_file OR NOT CMAKE_CXX_COMPILER)
  return()
endif()

include(../codegen/Pytest.cmake)
evq_add_pytest(plugins test_plugins.py)
if(TEST plugins)
  set_property(TEST plugins APPEND PROPERTY ENVIRONMENT "EVQ_SINGLE_FILE=${PROJECT_BINARY_DIR}/single-file/evq.c")
endif()

# Never built: it tells linters and editors how to read the sources.
enable_language(CXX)
evq_add_events(plugins_game_events game.def)
evq_add_events(plugins_mod_events mod.def IMPORTS plugins_game_events)
foreach(name game mod)
  file(CONFIGURE OUTPUT ${name}_events.h CONTENT "#include \"plugins_${name}_events.h\"\n")
endforeach()
add_library(plugins_sources OBJECT host.cpp linked.c listener.c listener.cpp mod.c)
target_include_directories(plugins_sources PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(plugins_sources PRIVATE plugins_mod_events)
set_target_properties(plugins_game_events plugins_mod_events plugins_sources PROPERTIES EXCLUDE_FROM_ALL ON)
