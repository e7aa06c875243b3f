target_sources(evq PRIVATE args.c error.c fields.c memory.c schema.c)
