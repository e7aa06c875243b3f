evq_host_only()

# These make builds of their own, and inspect them with the tools of Linux.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  include(../codegen/Pytest.cmake)
  foreach(name installed subproject)
    evq_add_pytest(package_${name} test_${name}.py)
    if(TEST package_${name})
      set_tests_properties(package_${name} PROPERTIES LABELS package)
    endif()
  endforeach()
endif()
