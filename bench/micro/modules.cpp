// modules: add 200 modules of 50 types to a live bus, and 20 to another. In linear time, each module takes as
// long on both. Their tables are filled in here, as evqc would write them.
#include "all.hpp"
#include "harness/bus.hpp"
#include "harness/clock.hpp"
#include "harness/statistics.hpp"

#include "phased_events.h"

#include <deque>

namespace {

class Module {
public:
    explicit Module(uint32_t number) : name("mod" + std::to_string(number)) {
        for (uint32_t i = 0; i < type_count; i++) {
            type_names[i] = "Kind" + std::to_string(100 + i);
            evq_type_info &type = types[i] = phased_schema.types[PHASED_EVENT_SPARK];
            type.name = type.args.name = type_names[i].c_str();
            type.key = std::hash<std::string>()(name + "." + type_names[i]);
            type.id = static_cast<uint32_t>(type.key);
            names[i] = {type.name, i};
        }
        schema.name = name.c_str();
        schema.types = types;
        schema.names = names;
        schema.type_count = schema.name_count = type_count;
    }

    Module(const Module &) = delete;
    Module &operator=(const Module &) = delete;

    evq_schema schema = phased_schema;

private:
    static constexpr uint32_t type_count = 50;

    std::string name, type_names[type_count];
    evq_type_info types[type_count] = {};
    evq_type_name_entry names[type_count] = {};
};

double time_a_module(const std::deque<Module> &modules, uint32_t count) {
    const Bus bus(phased_schema);
    const double start = nanoseconds();
    for (uint32_t i = 0; i < count; i++)
        require(evq_add_schema(bus, &modules[i].schema) == EVQ_OK, "could not add a module");
    return (nanoseconds() - start) / count;
}

std::vector<Figure> measure_modules() {
    std::deque<Module> modules;
    for (uint32_t i = 0; i < 200; i++) modules.emplace_back(i);
    std::vector<double> few, many;
    for (int round = 0; round < 15; round++) {
        few.push_back(time_a_module(modules, 20));
        many.push_back(time_a_module(modules, 200));
    }
    return {{"time to add each of 200 modules, against each of 20", median(many) / median(few), at_most(2)},
            {"microseconds to add each of 200 modules", median(many) / 1000, {}}};
}

} // namespace

void add_modules(Workloads &workloads) {
    workloads.push_back(survey("modules", measure_modules));
}
