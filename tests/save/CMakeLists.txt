evq_add_events(patched_events patched.def)

evq_add_test(save SOURCES save.c LINK every_events)
evq_add_test(save_file SOURCES file.c LINK every_events)
evq_add_test(save_checksum SOURCES checksum.c LINK every_events)
evq_add_test(save_migration SOURCES migration.c LINK every_events patched_events)
evq_add_test(save_untrusted SOURCES untrusted.c LINK every_events)

include(../codegen/Pytest.cmake)
evq_add_pytest(save_evolution test_evolution.py test_hot_reload.py)

if(MSVC OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The golden save holds an enum value of 134. It must not depend on how wide a game makes C's enums.
get_target_property(generated every_events EVQ_GENERATED_DIR)
file(GENERATE OUTPUT short_events.c CONTENT "#include \"every_events.c\"\n")
evq_add_test(save_short_enums SOURCES save.c "${CMAKE_CURRENT_BINARY_DIR}/short_events.c")
target_include_directories(test_save_short_enums PRIVATE "${generated}")
target_compile_options(test_save_short_enums PRIVATE -fshort-enums -O0)
add_dependencies(test_save_short_enums every_events)
