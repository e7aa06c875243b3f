target_sources(evq PRIVATE builder.c declare_events.c declare_types.c identity.c sha256.c)
