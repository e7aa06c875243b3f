evq_add_events(every_events every.def)
evq_add_events(realm_events realm.def)
target_include_directories(realm_events PUBLIC "${PROJECT_SOURCE_DIR}/tests")
evq_add_events(saga_events saga.def IMPORTS realm_events)

evq_add_test(packet SOURCES test_packet.c LINK every_events)
evq_add_test(packet_modules SOURCES test_modules.c LINK saga_events)

# It calls internal functions, which a shared library does not export.
if(NOT BUILD_SHARED_LIBS)
  evq_add_test(packet_values SOURCES test_values.c LINK every_events)
  target_include_directories(test_packet_values PRIVATE "${PROJECT_SOURCE_DIR}/src")
endif()

if(MSVC OR CMAKE_CROSSCOMPILING)
  return()
endif()

get_target_property(generated every_events EVQ_GENERATED_DIR)

# The golden bytes hold an enum value of 134. They must not depend on how wide a game makes C's enums.
file(GENERATE OUTPUT short_events.c CONTENT "#include \"every_events.c\"\n")
evq_add_test(packet_short_enums SOURCES test_packet.c "${CMAKE_CURRENT_BINARY_DIR}/short_events.c")
target_include_directories(test_packet_short_enums PRIVATE "${generated}")
target_compile_options(test_packet_short_enums PRIVATE -fshort-enums -O0)
add_dependencies(test_packet_short_enums every_events)

# The wrong argument struct is an error, even with warnings off. The library gives the linters the file's flags.
add_library(packet_mistyped OBJECT mistyped.c)
target_link_libraries(packet_mistyped PRIVATE every_events)
foreach(mistyped NOTHING ENCODED DECODED)
  add_test(NAME packet_mistyped_${mistyped}
    COMMAND "${CMAKE_C_COMPILER}" -std=c11 -fsyntax-only -w -D${mistyped}=every_critical_args
      "-I${PROJECT_SOURCE_DIR}/include" "-I${generated}" "${CMAKE_CURRENT_SOURCE_DIR}/mistyped.c")
endforeach()
set_tests_properties(packet_mistyped_ENCODED packet_mistyped_DECODED PROPERTIES WILL_FAIL ON)
