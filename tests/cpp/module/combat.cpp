/* evq in the interface of a C++20 module. scripts/portability builds it, with a newer g++ than Debian's. */
module;

#include <evq/evq.hpp>

#include "game_events.h"

export module combat;

export class fight {
public:
    void hit(float amount) {
        bus_.post(1, game_make_damage(amount, "axe"), evq_after(evq_ms(1)));
    }

    inline float finish() {
        game_post_damage(bus_, 1, game_make_damage(1, "bow"), evq_asap());
        bus_.send(1, game_make_critical(2, "axe"));
        evq_dispatch(bus_, evq_seconds(1));
        return total_;
    }

private:
    void hurt(const game_damage_args &damage) {
        total_ += damage.amount;
    }

    evq::bus bus_{game_schema};
    evq::connection hurt_ = bus_.on(1, &fight::hurt, this);
    float total_ = 0;
};
