if(EVQ_NO_FILES)
  return()
endif()

add_executable(evq-log
  evq-log/diff.c evq-log/dump.c evq-log/graph.c evq-log/input.c evq-log/main.c evq-log/names.c
  evq-log/print.c evq-log/stats.c evq-log/trace.c evq-log/why.c)
target_link_libraries(evq-log PRIVATE evq_internal)
target_include_directories(evq-log PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_compile_definitions(evq-log PRIVATE EVQ_BUILDING _CRT_SECURE_NO_WARNINGS
  $<$<BOOL:${MINGW}>:__USE_MINGW_ANSI_STDIO=1>)
set_target_properties(evq-log PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
