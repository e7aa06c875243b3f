target_sources(evq PRIVATE
  batch.c bus.c cancel.c create.c deliver.c directory.c dispatch.c errors.c fetch.c image.c index.c listen.c listener_array.c
  listeners.c modules.c pending.c pool.c post.c queue.c runaway.c schedule.c send.c snapshot.c table.c timeline.c
  tree.c types.c unload.c view.c visit.c wheel.c worker.c)
