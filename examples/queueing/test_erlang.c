/* The simulation must agree with Erlang's C formula, which gives the same figures exactly. */
#include <math.h>
#include <stdio.h>

#include "centre.h"

static centre_result erlang_c(const centre_plan *plan) {
    const double load = plan->seconds_per_call / plan->seconds_between_calls;
    double blocked = 1; /* Erlang's B formula, for one more agent at a time */
    for (uint32_t agents = 1; agents <= plan->agents; agents++)
        blocked = load * blocked / (agents + load * blocked);
    const double waiting = blocked / (1 - load / plan->agents * (1 - blocked));
    return (centre_result){waiting, waiting * plan->seconds_per_call / (plan->agents - load)};
}

int main(void) {
    const centre_plan plans[] = {{1, 2, 1, 500000, 1}, {3, 0.05, 0.1, 500000, 2}, {12, 20, 180, 1000000, 3}};
    int failures = 0;
    for (const centre_plan *plan = plans; plan < plans + sizeof plans / sizeof *plans; plan++) {
        const centre_result exact = erlang_c(plan);
        centre_result found;
        if (!centre_simulate(plan, &found)) return 1;
        printf("%u agents: %.4f wait, for %.4f s; Erlang says %.4f and %.4f s\n", (unsigned)plan->agents,
               found.share_who_wait, found.mean_wait, exact.share_who_wait, exact.mean_wait);
        failures += !(fabs(found.share_who_wait / exact.share_who_wait - 1) < 0.02);
        failures += !(fabs(found.mean_wait / exact.mean_wait - 1) < 0.05);
    }
    return failures;
}
