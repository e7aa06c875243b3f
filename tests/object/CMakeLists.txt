evq_add_test(object SOURCES test_object.c LINK every_events)
evq_add_test(object_modules SOURCES test_modules.c LINK saga_events)
