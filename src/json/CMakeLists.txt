target_sources(evq PRIVATE json_post.c json_read.c json_values.c json_write.c number.c syntax.c)
