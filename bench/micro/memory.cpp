// memory: what a small bus needs, and what each phase, listener and worker adds to evq_stats.bytes. Events
// are timers, each for a target of its own, with 8 bytes of arguments.
#include "all.hpp"
#include "harness/bus.hpp"

#include "phased_events.h"

#include <evq/worker.h>

namespace {

constexpr uint32_t few_events = 16;

evq_schema with_phases(uint32_t count) {
    evq_schema schema = phased_schema;
    schema.phase_count = count;
    return schema;
}

// Posts a few events, spread over all the phases.
bool takes_a_few(evq_bus *bus) {
    for (uint32_t i = 0; i < few_events; i++) {
        const phased_spark_args spark = {1, 2};
        const evq_when when = evq_with_phase(evq_after(evq_ms(1 + i)), i % evq_get_schema(bus)->phase_count);
        if (!evq_post(bus, PHASED_EVENT_SPARK, i, &spark, when).id) return false;
    }
    return true;
}

double least_block(uint32_t phases) {
    const evq_schema schema = with_phases(phases);
    std::vector<char> block(1 << 20);
    evq_config config = {};
    config.block = block.data();
    config.on_error = ignore_error;
    for (config.block_size = 64; config.block_size <= block.size(); config.block_size += 64) {
        const std::unique_ptr<evq_bus, void (*)(evq_bus *)> bus(evq_create(&schema, &config), evq_destroy);
        if (bus && takes_a_few(bus.get())) return static_cast<double>(config.block_size);
    }
    throw std::runtime_error("no block was large enough");
}

// By the block, since a bus without one takes its memory in regions that have room for several phases.
double bytes_a_phase() {
    return (least_block(PHASED_NUM_PHASES) - least_block(1)) / (PHASED_NUM_PHASES - 1);
}

double bytes_a_listener() {
    constexpr uint32_t listeners = 100'000;
    const Bus bus(phased_schema);
    const double before = bus.bytes();
    const auto pass = [](const evq_event *, const phased_spark_args *, void *) { return EVQ_PASS; };
    for (uint32_t i = 0; i < listeners; i++)
        require(phased_on_spark(bus, i / 8, pass, nullptr).id, "could not listen");
    return (bus.bytes() - before) / listeners;
}

double bytes_a_worker() {
    const Bus bus(phased_schema);
    const double before = bus.bytes();
    require(evq_worker_create(bus, 1024), "could not make a worker");
    return bus.bytes() - before;
}

std::vector<Figure> measure_memory() {
    return {{"bytes of the least block for 16 pending events", least_block(1), at_most(6 * 1024)},
            {"bytes for each further phase with 2 events", bytes_a_phase(), at_most(1024)},
            {"bytes a targeted listener, at 8 a target", bytes_a_listener(), at_most(64)},
            {"bytes of a worker with a ring of 1 KiB", bytes_a_worker(), at_most(2 * 1024)}};
}

} // namespace

void add_memory(Workloads &workloads) {
    workloads.push_back(survey("memory", measure_memory));
}
