evq_host_only()

# These make builds of their own, and inspect them with the tools of Linux. They share one installed evq.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(../codegen/Pytest.cmake)
  evq_add_pytest(package test_installed.py test_lua.py test_projects.py test_subproject.py)
  if(TEST package)
    set_tests_properties(package PROPERTIES LABELS package COST 100) # the longest, so it starts first
    get_target_property(type evq TYPE)
    if(type STREQUAL "STATIC_LIBRARY" AND EVQ_INSTALL AND NOT (EVQ_SANITIZE OR EVQ_NO_THREADS OR EVQ_NO_FILES)
        AND NOT CMAKE_CONFIGURATION_TYPES)
      set_property(TEST package APPEND PROPERTY ENVIRONMENT "EVQ_STATIC_BUILD=${PROJECT_BINARY_DIR}")
    endif()
  endif()
endif()
