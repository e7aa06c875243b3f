evq_add_events(later_log_events later.def)
evq_add_events(log_dlc_events dlc.def IMPORTS every_events)
target_include_directories(log_dlc_events PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")

add_library(log_games STATIC games.c)
target_include_directories(log_games PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_include_directories(log_games SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(log_games PUBLIC every_events)

evq_add_test(log SOURCES test_log.c test_memory.c test_modules.c test_record.c test_replay.c test_verbs.c
  LINK log_games later_log_events log_dlc_events)

evq_add_test(log_compare SOURCES test_compare.c)
target_include_directories(test_log_compare PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(test_log_compare PRIVATE EVQ_BUILDING)

if(CMAKE_CROSSCOMPILING OR NOT UNIX OR NOT TARGET evq-log)
  return()
endif()

add_executable(log_scenes scenes.c)
target_link_libraries(log_scenes PRIVATE log_games)

evq_add_events(dungeon_events dungeon.def)
add_executable(dungeon dungeon.c)
target_link_libraries(dungeon PRIVATE dungeon_events)
# The docs show its sites and its log's size, which must not depend on where the checkout is.
target_compile_options(dungeon PRIVATE "-fmacro-prefix-map=${CMAKE_CURRENT_SOURCE_DIR}/=")

add_test(NAME evq_log_tool COMMAND "${_EVQ_PYTHON_FOUND}" -B "${CMAKE_CURRENT_SOURCE_DIR}/test_tool.py"
  $<TARGET_FILE:evq-log> $<TARGET_FILE:log_scenes> $<TARGET_FILE:dungeon>)
