target_sources(evq PRIVATE
  backlog.c bus.c cancel.c census.c deliver.c dispatch.c drain.c listen.c listeners.c observer.c
  pending.c post.c quick_post.c replace.c runaway.c send.c snapshot.c visit.c worker.c
  pool.c pool_image.c
  queue/index.c queue/lane.c queue/queue.c
  timeline/bucket.c timeline/sort.c timeline/timeline.c timeline/wheel.c)
