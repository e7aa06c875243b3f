target_sources(evq PRIVATE packet.c read.c write.c)
