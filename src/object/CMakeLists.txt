target_sources(evq PRIVATE assign.c get.c locate.c object.c set.c)
