evq_host_only()

# The tour in tests/contract stands for programs written against evq's fixed names. It is never edited.
set(contract "${PROJECT_SOURCE_DIR}/tests/contract")
evq_add_events(contract_events "${contract}/events.def")
file(CONFIGURE OUTPUT tour/game_events.h CONTENT "#include \"contract_events.h\"\n")
add_executable(contract_tour "${contract}/tour.c")
target_include_directories(contract_tour PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/tour")
target_link_libraries(contract_tour PRIVATE contract_events)
add_test(NAME contract COMMAND "${CMAKE_COMMAND}"
  "-DTOUR=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:contract_tour>" "-DEXPECTED=${contract}/expected.txt"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/RunTour.cmake")
set_tests_properties(contract PROPERTIES LABELS c)

include(../codegen/Pytest.cmake)
evq_add_pytest(cmake_function test_add_events.py)
