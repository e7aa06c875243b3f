target_sources(evq PRIVATE args.c error.c fields.c format.c memory.c schema.c)
