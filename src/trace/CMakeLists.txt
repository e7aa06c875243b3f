target_sources(evq PRIVATE chain.c file_names.c nodes.c profiler.c tracer.c watch.c)
