target_sources(evq PRIVATE ask.c assign.c get.c locate.c object.c set.c)
