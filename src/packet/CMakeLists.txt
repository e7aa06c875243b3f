target_sources(evq PRIVATE packet.c packet_read.c packet_write.c)
