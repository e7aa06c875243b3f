// emulator: so many devices, with periods of 32 cycles and up. The processor runs to the next event and a few
// cycles past it, each device that is due schedules itself again, and one slice in 16 moves a device's event,
// as a write to its register would.
#include "all.hpp"
#include "harness/bus.hpp"
#include "harness/xorshift.hpp"

#include "simulation_events.h"

namespace {

template <typename Scheduler>
class Emulator final : public Contender {
public:
    using Device = typename Scheduler::Device;

    explicit Emulator(uint32_t count) : device_count(count) {
        static const evq_time periods[] = {32, 152, 256, 8192, 70224, 456, 1232, 512, 4096, 16384};
        for (uint32_t i = 0; i < count; i++) {
            Device &device = scheduler.devices[i];
            device.period = periods[i % 10] * (1 + i / 10 * 2);
            device.due = device.period + i;
            device.priority = static_cast<int32_t>(i % 8);
            scheduler.schedule(device);
        }
    }

private:
    uint64_t run_round() override {
        for (scheduler.witness.count = 0; scheduler.witness.count < 500'000;) {
            const uint64_t bits = random.bits();
            const evq_time now = scheduler.next_time() + static_cast<evq_time>(bits & 3);
            scheduler.run_until(now);
            if (bits >> 8 & 15) continue;
            Device &device = scheduler.devices[(bits >> 32) % device_count];
            device.due = now + device.period;
            scheduler.reschedule(device);
        }
        return scheduler.witness.count;
    }

    uint64_t checksum() override {
        return scheduler.witness.sum;
    }

    Scheduler scheduler;
    Xorshift random;
    uint32_t device_count;
};

struct Timing {
    evq_time due, period;
    int32_t priority;
};

class EvqScheduler {
public:
    struct Device : Timing {
        evq_handle handle;
    };

    EvqScheduler() {
        simulation_on_fire(bus, EVQ_ALL, on_fire, this);
    }

    void schedule(Device &device) {
        const evq_when when = evq_with_priority(evq_at(device.due), device.priority);
        device.handle = simulation_post_fire(bus, EVQ_ALL, {static_cast<uint32_t>(&device - devices)}, when);
    }

    void reschedule(Device &device) {
        evq_reschedule(bus, device.handle, evq_at(device.due));
    }

    evq_time next_time() {
        evq_time next = 0;
        evq_next_time(bus, 0, &next);
        return next;
    }

    void run_until(evq_time now) {
        evq_dispatch(bus, now);
    }

    Witness witness;
    Device devices[64] = {};

private:
    static evq_flow on_fire(const evq_event *event, const simulation_fire_args *args, void *user) {
        auto &self = *static_cast<EvqScheduler *>(user);
        Device &device = self.devices[args->device];
        self.witness.see(static_cast<uint64_t>(event->time) + args->device);
        device.due += device.period;
        self.schedule(device);
        return EVQ_PASS;
    }

    Bus bus{simulation_schema};
};

// The devices themselves are the nodes of a list, in the order that they fall due.
class ListScheduler {
public:
    struct Device : Timing {
        Device *next = nullptr;
        void (*call)(ListScheduler &, Device &) = on_fire;
    };

    void schedule(Device &device) {
        Device **link = &first;
        while (*link && ((*link)->due < device.due ||
                         ((*link)->due == device.due && (*link)->priority >= device.priority)))
            link = &(*link)->next;
        device.next = *link;
        *link = &device;
    }

    void reschedule(Device &device) {
        Device **link = &first;
        while (*link != &device) link = &(*link)->next;
        *link = device.next;
        schedule(device);
    }

    evq_time next_time() const {
        return first->due;
    }

    void run_until(evq_time now) {
        for (Device *device; (device = first)->due <= now;) {
            first = device->next;
            device->call(*this, *device);
        }
    }

    Witness witness;
    Device devices[64] = {};

private:
    static void on_fire(ListScheduler &self, Device &device) {
        self.witness.see(static_cast<uint64_t>(device.due + (&device - self.devices)));
        device.due += device.period;
        self.schedule(device);
    }

    Device *first = nullptr;
};

} // namespace

void add_emulator(Workloads &workloads) {
    for (const uint32_t devices : {5u, 10u, 30u}) {
        const Entry evq = entry<Emulator<EvqScheduler>>("evq", devices);
        const Entry peer = entry<Emulator<ListScheduler>>("a sorted list", devices);
        workloads.push_back(
            {"emulator/" + std::to_string(devices), "event", {evq, peer}, {peer.name}, at_least(0.33)});
    }
}
