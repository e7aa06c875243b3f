evq_add_test(object SOURCES object.c LINK every_events)
