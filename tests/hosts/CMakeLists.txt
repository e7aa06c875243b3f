evq_host_only()

# These call GCC and Clang themselves, with the flags of Linux.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT TARGET evq_single_file OR NOT CMAKE_CXX_COMPILER)
  return()
endif()

include(../codegen/Pytest.cmake)
evq_add_pytest(hosts test_hosts.py)
if(TEST hosts)
  set_property(TEST hosts APPEND PROPERTY ENVIRONMENT "EVQ_SINGLE_FILE=${PROJECT_BINARY_DIR}/single-file/evq.c")
endif()

# Never built: it tells linters and editors how to read the sources.
enable_language(CXX)
evq_add_events(hosts_events events.def)
file(CONFIGURE OUTPUT game_events.h CONTENT "#include \"hosts_events.h\"\n")
add_library(hosts_sources OBJECT game.c game.cpp pointers.c thrower.cpp)
target_include_directories(hosts_sources PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(hosts_sources PRIVATE hosts_events)
set_target_properties(hosts_events hosts_sources PROPERTIES EXCLUDE_FROM_ALL ON)
