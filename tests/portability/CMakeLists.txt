# This folder is also a project of its own, for targets that have no cmocka.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.20)
  project(evq_portability C)
  enable_testing()
  add_subdirectory(../.. evq)
else()
  evq_add_test(format SOURCES test_format.c)
  target_include_directories(test_format PRIVATE "${PROJECT_SOURCE_DIR}/src")
  evq_add_test(longjmp SOURCES test_longjmp.c LINK firmware_events)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  # Semihosting gives the programs their arguments, files and exit status.
  add_link_options(--specs=rdimon.specs "-T${CMAKE_CURRENT_SOURCE_DIR}/board.ld")
  set(CMAKE_CROSSCOMPILING_EMULATOR sh -c
    [[exec qemu-system-arm -M mps2-an386 -display none -nic none -semihosting -kernel "$0" -append "$*"]])
endif()

evq_add_events(scenario_events scenario.def)
target_include_directories(scenario_events PUBLIC .)
add_executable(scenario test_scenario.c play.c)
target_link_libraries(scenario PRIVATE scenario_events)

evq_add_events(firmware_events firmware.def)
add_executable(firmware test_firmware.c)
target_link_libraries(firmware PRIVATE firmware_events)
add_executable(stack test_stack.c)
target_link_libraries(stack PRIVATE firmware_events)
target_link_options(stack PRIVATE $<$<PLATFORM_ID:WASI>:LINKER:-zstack-size=1048576>) # to measure too much, not crash
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  target_link_options(firmware PRIVATE --specs=nano.specs)
  set_target_properties(scenario firmware stack PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/board.ld")
endif()

add_test(NAME firmware COMMAND firmware)
# A WebAssembly program's whole stack is 64 KB unless it asks for more, and most of that must be left for the game.
add_test(NAME stack COMMAND stack $<$<PLATFORM_ID:WASI>:24000> COMMAND_EXPAND_LISTS)
add_test(NAME scenario COMMAND scenario save scenario.save WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")
add_test(NAME scenario_resumed COMMAND scenario load scenario.save WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")
set_tests_properties(firmware stack scenario scenario_resumed PROPERTIES LABELS c)
set_tests_properties(scenario PROPERTIES FIXTURES_SETUP scenario_save)
set_tests_properties(scenario_resumed PROPERTIES FIXTURES_REQUIRED scenario_save)

# scripts/portability names the other platforms' build folders, which lie beside this one.
foreach(peer IN LISTS EVQ_PEERS)
  add_test(NAME scenario_from_${peer} COMMAND scenario load ../${peer}/scenario.save
    WORKING_DIRECTORY "${CMAKE_BINARY_DIR}")
  set_tests_properties(scenario_from_${peer} PROPERTIES LABELS exchange)
endforeach()
