target_sources(evq PRIVATE assign.c event.c get.c locate.c names.c object.c path.c set.c)
