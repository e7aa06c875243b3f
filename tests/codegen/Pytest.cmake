# evq_add_pytest(NAME file...): one CTest test that runs files of the current source folder under pytest.
include_guard(GLOBAL)

if(NOT EVQ_TEST_PYTHON AND NOT CMAKE_CROSSCOMPILING)
  _evq_list_pythons(pythons)
  _evq_first_python(python "jinja2, pytest, hypothesis" "${EVQ_PYTHON};${pythons}")
  set(EVQ_TEST_PYTHON "${python}" CACHE FILEPATH "A Python with Jinja2, pytest and Hypothesis" FORCE)
  if(NOT python)
    message(WARNING "The Python tests are left out: they need pytest and Hypothesis "
      "(python3-pytest, python3-hypothesis). scripts/test installs them.")
  endif()
endif()

function(evq_add_pytest name)
  if(NOT EVQ_TEST_PYTHON OR CMAKE_CROSSCOMPILING)
    return()
  endif()
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  add_test(NAME ${name}
    COMMAND "${EVQ_TEST_PYTHON}" -B -m pytest -q -rs "--basetemp=${CMAKE_CURRENT_BINARY_DIR}/${name}" ${ARGN})
  # A program that links an instrumented library needs the same flags.
  set(flags "${CMAKE_C_FLAGS}")
  if(EVQ_SANITIZE)
    string(APPEND flags " -fsanitize=${EVQ_SANITIZE} -fno-sanitize-recover=all")
  endif()
  set(environment "CC=${CMAKE_C_COMPILER}" "CMAKE=${CMAKE_COMMAND}"
    "EVQ_FLAGS=${flags}" "EVQ_LIBRARY=$<TARGET_FILE:evq>")
  if(CMAKE_CXX_COMPILER)
    list(APPEND environment "CXX=${CMAKE_CXX_COMPILER}")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS python ENVIRONMENT "${environment}")
endfunction()
