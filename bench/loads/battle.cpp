// battle: a strategy game, whose mix shares little with that of `game`. There are three phases, and a
// listener to every event. Orders carry a path, and may raise a shield: a listener that runs first, once, and
// consumes. Reloading and poison repeat, shots and poison derive from one abstract event, and a cure cancels
// by type and target. Paydays are broadcast to a quarter of the units, and urgent alerts to four players.
#include "battle.hpp"

void add_battle(Workloads &workloads) {
    for (const uint32_t units : {200u, 20'000u}) {
        const Entry peer = battle_by_hand("a hand-written heap and switch", units);
        workloads.push_back(
            {"battle/" + std::to_string(units), "event", {battle_on_evq("evq", units), peer}, {peer.name}});
    }
}
