target_sources(evq PRIVATE
  buffer.c checksum.c convert.c crc.c file.c format.c load.c migration.c reader.c save.c save_file.c
  schema_read.c schema_write.c sink.c source.c)
