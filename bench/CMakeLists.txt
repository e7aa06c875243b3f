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
pkg_check_modules(peers REQUIRED IMPORTED_TARGET sdl2 libuv libprotobuf-c)
find_library(LIBEV ev REQUIRED)
find_library(LIBNANOPB protobuf-nanopb REQUIRED)

evq_add_events(game_events schemas/game.def)
file(CONFIGURE OUTPUT python.txt CONTENT "${_EVQ_PYTHON_FOUND}") # for timing evqc

set(text "namespace many;\n")
foreach(i RANGE 999)
  string(APPEND text "event Kind${i} { u64 entity; f32 x; f32 y; f32 z; u32 amount; }\n")
endforeach()
file(CONFIGURE OUTPUT many.def CONTENT "${text}")
evq_add_events(many_events "${PROJECT_BINARY_DIR}/many.def")

set(schemas "${PROJECT_SOURCE_DIR}/schemas")
set(peer_code damage_generated.h damage.pb-c.h damage.pb-c.c damage.pb.h damage.pb.c)
list(TRANSFORM peer_code PREPEND "${PROJECT_BINARY_DIR}/peers/")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/peers")
add_custom_command(
  OUTPUT ${peer_code}
  COMMAND flatc --cpp "${schemas}/damage.fbs"
  COMMAND protoc "-I${schemas}" --c_out=. damage.proto
  COMMAND protoc "-I${schemas}" "--nanopb_opt=-I${schemas}" --nanopb_out=. damage.proto
  DEPENDS schemas/damage.fbs schemas/damage.proto schemas/damage.options
  WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/peers"
  VERBATIM)
add_library(peer_messages STATIC ${peer_code})
target_include_directories(peer_messages SYSTEM PUBLIC "${PROJECT_BINARY_DIR}/peers")

# All that a linter needs beside compile_commands.json.
get_target_property(generated game_events EVQ_GENERATED_DIR)
add_custom_target(headers DEPENDS "${generated}/game_events.h" ${peer_code})

add_executable(evq-bench
  harness/main.cpp harness/measure.cpp
  workloads/cancel.cpp workloads/frame.cpp workloads/packets.cpp workloads/record.cpp workloads/rollback.cpp
  workloads/send.cpp workloads/timers.cpp workloads/world.cpp
  cliffs/bursts.cpp cliffs/clocks.cpp cliffs/next_time.cpp cliffs/recurring.cpp cliffs/routing.cpp)
target_include_directories(evq-bench PRIVATE .)
target_compile_options(evq-bench PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion)
target_link_libraries(evq-bench PRIVATE
  game_events many_events peer_messages EnTT::EnTT PkgConfig::peers "${LIBEV}" "${LIBNANOPB}")
