evq_add_events(floats_events floats.def)
set(src "${PROJECT_SOURCE_DIR}/src")

evq_add_test(floats SOURCES test_floats.c LINK floats_events)
target_include_directories(test_floats PRIVATE "${src}")
target_compile_definitions(test_floats PRIVATE EVQ_BUILDING)

if(MSVC OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The same again, with the sources that handle floats built as a game might build them. Linking with the flag also
# has the processor take subnormal numbers for 0.
set(sources base/floats.c json/json_read.c json/json_values.c json/json_write.c json/number.c log/compare_args.c
  object/assign.c object/get.c object/set.c save/convert.c)
list(TRANSFORM sources PREPEND "${src}/")
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "-O2;-ffast-math")
evq_add_test(floats_fast_math SOURCES test_floats.c ${sources} LINK floats_events)
target_include_directories(test_floats_fast_math PRIVATE "${src}")
target_compile_definitions(test_floats_fast_math PRIVATE EVQ_BUILDING)
target_link_options(test_floats_fast_math PRIVATE -ffast-math)
