target_sources(evq PRIVATE args.c error.c fields.c format.c huge_pages.c memory.c schema.c)
