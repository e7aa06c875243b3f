evq_add_test(object SOURCES test_object.c LINK every_events)
