target_sources(evq PRIVATE hello.c packet.c packet_read.c packet_write.c)
