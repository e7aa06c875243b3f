cmake_minimum_required(VERSION 3.20)
project(evq VERSION 1.0.0 LANGUAGES C DESCRIPTION "Typed, timed, cancellable, saveable, traceable events")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" EVQ_IS_TOP_LEVEL)

include(cmake/evqAddEvents.cmake OPTIONAL)
include(cmake/Developer.cmake)

add_subdirectory(src)

if(EVQ_IS_TOP_LEVEL AND EVQ_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
