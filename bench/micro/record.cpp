// record: `timers` with 10^5 pending, while the bus is recorded to a file in the folder for temporary files.
// Its rival is the same, not recorded. Each round has a recording of its own, so that the file stays small;
// starting one, which writes a save, is not timed.
#include "all.hpp"
#include "timers.hpp"

#include <evq/log.h>
#include <unistd.h>

#include <filesystem>

namespace {

constexpr TimerScene medium{100'000};

class RecordedTimers : public Timers<EvqTimers> {
public:
    RecordedTimers() : Timers(medium) {
        const int file = mkstemp(path.data());
        require(file >= 0 && close(file) == 0, "could not make a temporary file");
        start();
    }

    ~RecordedTimers() override {
        unlink(path.c_str());
    }

private:
    void start() {
        require(evq_record_file(queue.bus, path.c_str(), nullptr) == EVQ_OK, "could not start recording");
        flush();
        save_bytes = std::filesystem::file_size(path);
    }

    void flush() {
        require(evq_record_flush(queue.bus) == EVQ_OK, "the recording failed");
    }

    uint64_t run_round() override {
        const uint64_t events = Timers::run_round();
        flush();
        return events;
    }

    uint64_t checksum() override {
        log_bytes = std::filesystem::file_size(path) - save_bytes;
        require(evq_record_stop(queue.bus) == EVQ_OK && log_bytes > delivered, "the log is incomplete");
        start();
        return Timers::checksum();
    }

    std::vector<Figure> figures() override {
        return {{"log bytes an event", static_cast<double>(log_bytes) / static_cast<double>(delivered), {}}};
    }

    std::string path = std::filesystem::temp_directory_path() / "evq-bench-XXXXXX";
    uintmax_t save_bytes = 0, log_bytes = 0;
};

} // namespace

void add_record(Workloads &workloads) {
    const char *const plain = "evq without recording";
    Workload record{"record",
                    "event",
                    {entry<RecordedTimers>("evq"), entry<Timers<EvqTimers>>(plain, medium)},
                    {plain},
                    at_most(1.7)};
    record.uses_wall_clock = true;
    workloads.push_back(record);
}
