evq_host_only()

evq_add_events(everything_events schemas/everything.def)
target_include_directories(everything_events PUBLIC schemas)
evq_add_events(editor_events schemas/editor.def)
evq_add_test(generated SOURCES test_generated.c LINK everything_events editor_events)
evq_add_events(expansion_events schemas/expansion.def IMPORTS everything_events)
evq_add_test(generated_module SOURCES test_module.c LINK expansion_events)

include(Pytest.cmake)
evq_add_pytest(evqc_language test_language.py test_input.py test_diagnostics.py test_imports.py)
evq_add_pytest(evqc_commands test_commands.py test_compatibility.py test_released.py test_c.py)
evq_add_pytest(evqc_engines test_engines.py test_builds.py)
evq_add_pytest(evqc_round_trip test_round_trip.py)
