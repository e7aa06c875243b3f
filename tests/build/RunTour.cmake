# Runs the command TOUR at several frame lengths, and compares what it prints with the file EXPECTED.
cmake_minimum_required(VERSION 3.20)

file(READ "${EXPECTED}" expected)
foreach(microseconds 7 1000 6944 16667 33333 1500000 2400001 60000000)
  execute_process(COMMAND ${TOUR} ${microseconds} OUTPUT_VARIABLE printed COMMAND_ERROR_IS_FATAL ANY)
  if(NOT printed STREQUAL expected)
    message(FATAL_ERROR "With frames of ${microseconds} microseconds the tour printed:\n${printed}")
  endif()
endforeach()
