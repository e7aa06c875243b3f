target_sources(evq PRIVATE
  checksum.c convert.c load.c merge.c migration.c numbering.c save.c save_file.c save_format.c
  save_reader.c schema_read.c schema_write.c)
