target_sources(evq PRIVATE event.c path.c)
