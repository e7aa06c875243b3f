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
pkg_check_modules(peers REQUIRED IMPORTED_TARGET libuv libprotobuf-c)
find_library(LIBEV ev REQUIRED)
find_library(LIBNANOPB protobuf-nanopb REQUIRED)

# add_schema(FILE [IMPORTS target]): a target named after the file, as game_events is after game.def.
macro(add_schema file)
  get_filename_component(name ${file} NAME_WE)
  evq_add_events(${name}_events ${file} ${ARGN})
  get_target_property(generated ${name}_events EVQ_GENERATED_DIR)
  list(APPEND generated_headers "${generated}/${name}_events.h")
endmacro()

foreach(file schemas/game schemas/phased schemas/scripted loads/shooter loads/simulation loads/strategy loads/modules/life
    scaling/crowd scaling/guest)
  add_schema(${file}.def)
endforeach()
foreach(module audio combat motion)
  add_schema(loads/modules/${module}.def IMPORTS life_events)
endforeach()
file(CONFIGURE OUTPUT python.txt CONTENT "${_EVQ_PYTHON_FOUND}") # for timing evqc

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
add_custom_target(headers DEPENDS ${generated_headers} ${peer_code})

add_library(harness STATIC harness/main.cpp harness/measure.cpp)
target_include_directories(harness PUBLIC .)
target_compile_options(harness PUBLIC -Wall -Wextra -Wpedantic -Wshadow -Wconversion)

add_library(game_on_modules STATIC loads/game_on_evq.cpp)
target_compile_definitions(game_on_modules PRIVATE IN_MODULES)
target_link_libraries(game_on_modules PRIVATE harness audio_events combat_events motion_events)

add_executable(evq-loads
  loads/all.cpp loads/battle.cpp loads/battle_by_hand.cpp loads/battle_on_evq.cpp loads/emulator.cpp
  loads/game.cpp loads/game_by_hand.cpp loads/game_on_evq.cpp loads/hold.cpp)
target_link_libraries(evq-loads PRIVATE harness game_on_modules shooter_events simulation_events strategy_events)

add_executable(evq-micro
  micro/all.cpp micro/cancel.cpp micro/extras.cpp micro/frame.cpp micro/memory.cpp micro/modules.cpp
  micro/packets.cpp micro/record.cpp micro/rollback.cpp micro/send.cpp micro/timers.cpp micro/world.cpp
  cliffs/bursts.cpp cliffs/clocks.cpp)
target_link_libraries(evq-micro PRIVATE
  harness game_events phased_events peer_messages EnTT::EnTT PkgConfig::peers "${LIBEV}" "${LIBNANOPB}")

# evq-scaling has its own copy of the library, which counts the blocks of code that it runs.
include(../tests/core/Counted.cmake)
evq_count_sources("\\.c$" -O1 -g0)
add_executable(evq-scaling
  scaling/all.cpp scaling/calls.cpp scaling/scene.cpp scaling/special.cpp ../tests/core/counted.c)
target_link_libraries(evq-scaling PRIVATE harness crowd_events guest_events)

foreach(lua lua5.4 luajit)
  string(REPLACE . "" prefix ${lua})
  pkg_check_modules(${prefix} REQUIRED IMPORTED_TARGET ${lua})
  add_executable(evq-${lua} lua/delivery.cpp)
  target_compile_definitions(evq-${lua} PRIVATE "LUA_NAME=\"${lua}\"")
  target_link_libraries(evq-${lua} PRIVATE harness scripted_events evq::lua PkgConfig::${prefix})
endforeach()
