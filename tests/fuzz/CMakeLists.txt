evq_host_only()

# scripts/fuzz links and runs these. Compiling them here keeps them building, and shows them to clang-tidy.
add_library(fuzz_targets OBJECT json.c log.c packet.c save.c)
target_include_directories(fuzz_targets PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_targets PRIVATE every_events patched_events saga_events)
