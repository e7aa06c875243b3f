# evq_count_sources(PATTERN OPTION...): has counted.c, in this folder's targets, hold those of the library's sources
# that match, built so that they count the blocks of code that they run.
function(evq_count_sources pattern)
  get_target_property(sources evq SOURCES)
  list(FILTER sources INCLUDE REGEX "${pattern}")
  list(TRANSFORM sources REPLACE "(.+)" "#include \"\\1\"\n")
  string(JOIN "" includes ${sources})
  file(CONFIGURE OUTPUT counted_sources.inc CONTENT "${includes}")
  set_source_files_properties("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/counted.c" PROPERTIES
    INCLUDE_DIRECTORIES "${evq_SOURCE_DIR}/src;${CMAKE_CURRENT_BINARY_DIR}"
    COMPILE_DEFINITIONS EVQ_BUILDING
    COMPILE_OPTIONS "${ARGN};-w;-fsanitize-coverage=trace-pc")
endfunction()
