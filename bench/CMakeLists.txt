# A project of its own, so that only the benchmarks need the peers. scripts/bench builds and runs it.
cmake_minimum_required(VERSION 3.20)
project(evq_bench LANGUAGES C CXX)

# The same flags for evq, the peers' generated code and the workloads.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_subdirectory(.. evq EXCLUDE_FROM_ALL)

find_package(EnTT REQUIRED HINTS "${PROJECT_SOURCE_DIR}/../.tools/entt")
find_package(PkgConfig REQUIRED)
pkg_check_modules(peers REQUIRED IMPORTED_TARGET sdl2 libuv)
find_library(LIBEV ev REQUIRED)

evq_add_events(game_events schemas/game.def)

add_executable(evq-bench
  harness/main.cpp harness/measure.cpp
  workloads/cancel.cpp workloads/frame.cpp workloads/rollback.cpp workloads/send.cpp workloads/timers.cpp
  workloads/world.cpp)
target_include_directories(evq-bench PRIVATE .)
target_compile_options(evq-bench PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
target_link_libraries(evq-bench PRIVATE game_events EnTT::EnTT PkgConfig::peers "${LIBEV}")
