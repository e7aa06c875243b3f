// The public calls, each with whatever puts the scene back as it was.
#pragma once

#include "scene.hpp"

struct Call {
    const char *name;
    void (*make)(Scene &);
};

// These touch one event, target or listener, or none.
const std::vector<Call> &small_calls();

// These touch every event, or every listener.
const std::vector<Call> &calls_on_all_events();
const std::vector<Call> &calls_on_all_listeners();
