evq_host_only()
find_package(PkgConfig QUIET)
if(NOT PkgConfig_FOUND OR EVQ_NO_FILES)
  return()
endif()

evq_add_events(scripted_events events.def TEMPLATE lua OUTPUT annotations.lua)

foreach(package lua5.4 luajit)
  string(REPLACE . "" name ${package})
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${package})
  if(NOT ${name}_FOUND)
    message(STATUS "The tests of evq::lua with ${package} are left out. scripts/test installs it.")
    continue()
  endif()
  evq_add_test(${name} SOURCES host.c test_lua.c test_stored.c LINK scripted_events evq::lua PkgConfig::${name})
  target_compile_definitions(test_${name} PRIVATE "LOG_FILE=\"${name}.evqlog\"")
  set_tests_properties(${name} PROPERTIES FIXTURES_SETUP ${name}_log)

  add_test(NAME ${name}_log COMMAND evq-log dump ${name}.evqlog)
  set_tests_properties(${name}_log PROPERTIES LABELS c FIXTURES_REQUIRED ${name}_log
    PASS_REGULAR_EXPRESSION "ritual.Summon[^\n]*imp[^\n]*mod.lua")
endforeach()

# The linter reads the binding once for each build of it, and the arcade's is with 5.4 too.
if(TARGET test_lua54 AND TARGET test_luajit)
  set_property(TARGET test_lua54 PROPERTY EXPORT_COMPILE_COMMANDS OFF)
endif()
