cmake_minimum_required(VERSION 3.20)
project(evq VERSION 1.1.0 LANGUAGES C DESCRIPTION "Typed, timed, cancellable, saveable, traceable events")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" EVQ_IS_TOP_LEVEL)

include(cmake/evqAddEvents.cmake)
include(cmake/Developer.cmake)

add_subdirectory(src)
add_subdirectory(lua)

if(EVQ_IS_TOP_LEVEL)
  enable_testing()
  add_subdirectory(tools)
endif()

include(cmake/Install.cmake)

if(EVQ_IS_TOP_LEVEL)
  if(EVQ_BUILD_EXAMPLES)
    include(cmake/CommittedEvents.cmake)
    evq_add_events(game_events events.def)
    evq_keep_generated(game_events generated)
    add_subdirectory(examples)
  endif()
  if(EVQ_BUILD_TESTS)
    add_subdirectory(tests)
  endif()
endif()
