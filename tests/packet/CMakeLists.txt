evq_add_events(every_events every.def)

evq_add_test(packet SOURCES packet.c LINK every_events)
