evq_add_events(sim_events model.def)
evq_add_test(model SOURCES test_model.c script.c model.c payload.c interrupt.c invariants.c LINK sim_events)

# The invariant checker reads the library's private structs.
set_source_files_properties(invariants.c PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/src" COMPILE_DEFINITIONS EVQ_BUILDING)
