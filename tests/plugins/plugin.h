/* What the host calls in a plug-in. */
#ifndef PLUGIN_H
#define PLUGIN_H

#include <evq/evq.h>

#ifdef _WIN32
#define PLUGIN_EXPORT __declspec(dllexport)
#else
#define PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

PLUGIN_EXPORT void plugin_start(evq_bus *bus);
PLUGIN_EXPORT void plugin_stop(evq_bus *bus);

#ifdef __cplusplus
}
#endif

#endif
