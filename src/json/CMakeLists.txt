target_sources(evq PRIVATE number.c read.c syntax.c values.c write.c)
