target_sources(evq PRIVATE chain.c nodes.c profiler.c tracer.c watch.c)
