evq_add_events(core_events core.def)
target_include_directories(core_events PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
evq_add_events(other_events other.def)
evq_add_events(core_dlc_events dlc.def IMPORTS core_events)

add_library(core_fixture STATIC fixture.c tables.c)
target_include_directories(core_fixture PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_include_directories(core_fixture SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(core_fixture PUBLIC core_dlc_events other_events)

foreach(topic alignment large listeners memory misuse modules order run send shortage snapshot time verbs)
  evq_add_test(core_${topic} SOURCES test_${topic}.c LINK core_fixture)
endforeach()

evq_add_test(core_rollback SOURCES test_rollback.c ../model/invariants.c LINK core_fixture)
set_source_files_properties(../model/invariants.c PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/src" COMPILE_DEFINITIONS EVQ_BUILDING)

# test_costs has its own copy of the library, which counts the blocks of code that it runs.
if(CMAKE_C_COMPILER_ID MATCHES "^(GNU|Clang)$" AND NOT CMAKE_CROSSCOMPILING AND NOT EVQ_SANITIZE AND NOT WIN32)
  include(Counted.cmake)
  evq_count_sources("/src/(base|core|object|packet|save)/[^/]*\\.c$" -O0 -UEVQ_CHECKS)
  evq_add_test(core_costs SOURCES test_costs.c counted.c LINK core_fixture)
endif()

find_package(Threads)
if(CMAKE_USE_PTHREADS_INIT AND NOT EVQ_NO_THREADS)
  evq_add_test(core_worker SOURCES test_worker.c LINK core_fixture Threads::Threads)

  find_path(UV_INCLUDE_DIR uv.h)
  find_library(UV_LIBRARY uv)
  if(UNIX AND UV_INCLUDE_DIR AND UV_LIBRARY)
    evq_add_test(core_server SOURCES test_server.c LINK core_fixture Threads::Threads "${UV_LIBRARY}")
    target_include_directories(test_core_server SYSTEM PRIVATE "${UV_INCLUDE_DIR}")
    set_tests_properties(core_server PROPERTIES TIMEOUT 120)
  else()
    message(STATUS "The server test is left out: it needs libuv (libuv1-dev).")
  endif()
endif()
