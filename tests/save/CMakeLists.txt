evq_add_events(patched_events patched.def)

evq_add_test(save SOURCES test_save.c LINK every_events)
evq_add_test(save_file SOURCES test_file.c LINK every_events)
evq_add_test(save_checksum SOURCES test_checksum.c LINK every_events)
evq_add_test(save_migration SOURCES test_migration.c LINK every_events patched_events)
evq_add_test(save_modules SOURCES test_modules.c LINK every_events saga_events)
evq_add_test(save_merge SOURCES test_merge.c LINK every_events saga_events)
evq_add_test(save_untrusted SOURCES test_untrusted.c LINK every_events)

include(../codegen/Pytest.cmake)
evq_add_pytest(save_evolution test_evolution.py test_hot_reload.py)

if(MSVC OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The golden save holds an enum value of 134. It must not depend on how wide a game makes C's enums.
get_target_property(generated every_events EVQ_GENERATED_DIR)
file(GENERATE OUTPUT short_events.c CONTENT "#include \"every_events.c\"\n")
evq_add_test(save_short_enums SOURCES test_save.c "${CMAKE_CURRENT_BINARY_DIR}/short_events.c")
target_include_directories(test_save_short_enums PRIVATE "${generated}")
target_compile_options(test_save_short_enums PRIVATE -fshort-enums -O0)
add_dependencies(test_save_short_enums every_events)
