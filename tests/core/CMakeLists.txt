evq_add_events(core_events core.def)
target_include_directories(core_events PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
evq_add_events(other_events other.def)

add_library(core_fixture STATIC fixture.c)
target_include_directories(core_fixture PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_include_directories(core_fixture SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
target_link_libraries(core_fixture PUBLIC core_events other_events)

foreach(topic large listeners memory misuse order send snapshot time)
  evq_add_test(core_${topic} SOURCES test_${topic}.c LINK core_fixture)
endforeach()

find_package(Threads)
if(CMAKE_USE_PTHREADS_INIT AND NOT EVQ_NO_THREADS)
  evq_add_test(core_worker SOURCES test_worker.c LINK core_fixture Threads::Threads)
endif()
