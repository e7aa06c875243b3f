target_sources(evq PRIVATE binding.c)
