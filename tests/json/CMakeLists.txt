evq_add_test(json SOURCES test_json.c LINK every_events)
evq_add_test(json_modules SOURCES test_modules.c LINK saga_events)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

add_executable(json_echo echo.c)
target_link_libraries(json_echo PRIVATE every_events)
add_test(NAME json_against_python
  COMMAND "${_EVQ_PYTHON_FOUND}" "${CMAKE_CURRENT_SOURCE_DIR}/test_against_python.py" $<TARGET_FILE:json_echo>)

# The same tests after setlocale, in a locale compiled into the build folder.
find_program(LOCALEDEF localedef)
if(NOT LOCALEDEF OR NOT EXISTS /usr/share/i18n/locales/de_DE)
  message(STATUS "The decimal comma test is left out: it needs localedef and its sources (locales)")
  return()
endif()
add_custom_command(OUTPUT de_DE/LC_NUMERIC
  COMMAND "${LOCALEDEF}" -i de_DE -f ISO-8859-1 "${CMAKE_CURRENT_BINARY_DIR}/de_DE" VERBATIM)
add_custom_target(json_locale ALL DEPENDS de_DE/LC_NUMERIC)
add_test(NAME json_decimal_comma COMMAND test_json de_DE)
set_tests_properties(json_decimal_comma PROPERTIES ENVIRONMENT "LOCPATH=${CMAKE_CURRENT_BINARY_DIR}")
