target_sources(evq PRIVATE packet.c read.c wire.c write.c)
