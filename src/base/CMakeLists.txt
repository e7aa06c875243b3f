target_sources(evq PRIVATE
  args.c buffer.c crc.c error.c event.c exceptions.c fields.c file.c file_names.c floats.c format.c heap.c huge_pages.c memory.c
  names.c path.c schema.c sink.c sort.c source.c utf8.c)
