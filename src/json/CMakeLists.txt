target_sources(evq PRIVATE number.c post.c read.c syntax.c values.c write.c)
