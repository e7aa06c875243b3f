/* How many agents does a call centre need, if a call comes every 20 seconds and lasts three minutes? */
#include <stdio.h>

#include "centre.h"

int main(void) {
    centre_plan plan = {.seconds_between_calls = 20, .seconds_per_call = 180, .calls = 1000000, .seed = 1};
    puts("agents  callers who wait  mean wait");
    for (plan.agents = 10; plan.agents <= 14; plan.agents++) {
        centre_result result;
        if (!centre_simulate(&plan, &result)) return 1;
        printf("%6u  %15.0f%%  %7.0f s\n", (unsigned)plan.agents, 100 * result.share_who_wait,
               result.mean_wait);
    }
    return 0;
}
