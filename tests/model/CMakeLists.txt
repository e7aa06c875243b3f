evq_add_events(sim_events model.def)
evq_add_events(sim_gear_events gear.def IMPORTS sim_events)
evq_add_events(sim_dlc_events dlc.def IMPORTS sim_events sim_gear_events)
evq_add_test(model
  SOURCES test_model.c script.c actions.c game.c catalog.c payload.c interrupt.c invariants.c
          model.c model_dispatch.c model_listeners.c model_pending.c
  LINK sim_dlc_events)

# Sanitizers make each operation ten times as slow.
if(EVQ_SANITIZE)
  target_compile_definitions(test_model PRIVATE OPERATIONS=400000)
else()
  target_compile_definitions(test_model PRIVATE OPERATIONS=900000)
endif()

# The invariant checker reads the library's private structs.
set_source_files_properties(invariants.c PROPERTIES
  INCLUDE_DIRECTORIES "${PROJECT_SOURCE_DIR}/src" COMPILE_DEFINITIONS EVQ_BUILDING)
