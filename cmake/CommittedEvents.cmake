# evq_keep_generated(<target> <folder>): keeps a committed copy of an evq_add_events target's C in <folder>.
#
# Each build updates the copy if it differs and is writable. That would hide a stale commit from the tests, so
# the build leaves the copy alone under -DEVQ_UPDATE_GENERATED=OFF, as CI sets it.
#
# The build runs this same file as a script.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  option(EVQ_UPDATE_GENERATED "Update generated/ when the build's output differs from it" ON)

  function(evq_keep_generated target folder)
    get_filename_component(folder "${folder}" ABSOLUTE)
    get_target_property(built ${target} EVQ_GENERATED_DIR)
    set(run "${CMAKE_COMMAND}" "-DNAME=${target}" "-DBUILT=${built}" "-DKEPT=${folder}")
    set(script -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    if(EVQ_UPDATE_GENERATED)
      # Through a depfile, a copy that was deleted makes the command run instead of failing the build.
      set(stamp "${built}/kept.stamp")
      add_custom_command(OUTPUT "${stamp}"
        COMMAND ${run} "-DSTAMP=${stamp}" ${script}
        DEPENDS "${built}/${target}.h" "${built}/${target}.c"
        DEPFILE "${stamp}.d"
        COMMENT "Comparing the committed ${target}.h and ${target}.c"
        VERBATIM)
      target_sources(${target} PRIVATE "${stamp}")
    endif()
    add_test(NAME ${target}_committed COMMAND ${run} ${script})
  endfunction()
  return()
endif()

cmake_minimum_required(VERSION 3.20)

foreach(file "${NAME}.h" "${NAME}.c")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E compare_files --ignore-eol "${BUILT}/${file}" "${KEPT}/${file}"
    RESULT_VARIABLE differs OUTPUT_QUIET ERROR_QUIET)
  if(NOT differs)
    continue()
  elseif(NOT STAMP)
    message(FATAL_ERROR "${KEPT}/${file} is stale. Copy it from ${BUILT}, and commit it.")
  endif()

  # Another build tree may be doing the same, so each writes a file of its own and renames it into place.
  string(MD5 tree "${BUILT}")
  set(staged "${KEPT}/${file}.${tree}.tmp")
  execute_process(COMMAND "${CMAKE_COMMAND}" -E copy "${BUILT}/${file}" "${staged}"
    RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E rename "${staged}" "${KEPT}/${file}"
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  endif()
  if(failed)
    file(REMOVE "${staged}")
    message(STATUS "${KEPT}/${file} is stale, and is not writable")
  else()
    message(STATUS "Updated ${KEPT}/${file}")
  endif()
endforeach()

if(STAMP)
  string(REGEX REPLACE "([ #])" "\\\\\\1" rule "${STAMP}:;${KEPT}/${NAME}.h;${KEPT}/${NAME}.c")
  list(JOIN rule " " rule)
  file(WRITE "${STAMP}.d" "${rule}\n")
  file(TOUCH "${STAMP}")
endif()
