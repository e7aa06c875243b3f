// Runs one workload and prints a line of JSON. scripts/bench calls this for each; call it yourself to
// profile.
#include "measure.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

const char *const usage = "usage: %s                              list the workloads\n"
                          "       %s WORKLOAD ROUNDS [CONTENDER]  run one\n";

template <typename Named>
Named find_named(const std::vector<Named> &choices, const std::string &name) {
    std::string names;
    for (const Named &choice : choices) {
        if (choice.name == name) return choice;
        names += "\n  " + choice.name;
    }
    throw std::runtime_error("'" + name + "' is not one of:" + names);
}

int parse_rounds(const char *text) {
    char *end = nullptr;
    const long rounds = std::strtol(text, &end, 10);
    if (*end || rounds < 1 || rounds > 1000) throw std::runtime_error("ROUNDS must be from 1 to 1000");
    return static_cast<int>(rounds);
}

} // namespace

int main(int argc, char **argv) try {
    const Workloads workloads = all_workloads();
    if (argc == 1) {
        for (const Workload &workload : workloads) std::puts(workload.name.c_str());
        return 0;
    }
    if (argc != 3 && argc != 4) {
        std::fprintf(stderr, usage, argv[0], argv[0]);
        return 2;
    }
    Workload workload = find_named(workloads, argv[1]);
    if (argc == 4) workload.entries = {find_named(workload.entries, argv[3])};
    measure(workload, parse_rounds(argv[2]));
    return 0;
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
}
