target_sources(evq PRIVATE
  blocks.c compare.c compare_args.c events.c handles.c item.c log_reader.c log_saves.c module_blocks.c recall.c
  record.c records.c replay.c replay_check.c tables.c writer.c)
