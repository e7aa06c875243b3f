target_sources(evq PRIVATE
  blocks.c compare.c compare_args.c events.c item.c log_reader.c record.c records.c replay.c
  writer.c)
