/* Prints every event as it is delivered. It works by reflection, so new events show up unasked. */
#ifndef DEMO_TIMELINE_H
#define DEMO_TIMELINE_H

#include <evq/evq.h>

void timeline_listen(evq_bus *bus);

/* Prints a remark under the current event. */
void timeline_note(const char *format, ...);

#endif
