#include "decay.h"
#include "fast_model.h"
#include "graph_model.h"
#include "slow_model.h"

int main()
{
    print_decay_rate(graph_model(), PSODA_DEVICE_AUTO);
    print_decay_rate(slow_model(), PSODA_DEVICE_AUTO);
    print_decay_rate(fast_model(), PSODA_DEVICE_AUTO);
}
