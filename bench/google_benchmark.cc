// Usage: google_benchmark [FLAG...] HEIGHT HEIGHT
// The two layers of peers.sh under Google Benchmark, as its manual would have them written.
#include <benchmark/benchmark.h>

#include <cstdlib>

#include "layer.h"

int main(int argc, char **argv)
{
    static const char *const names[] = {"first", "second"};

    benchmark::Initialize(&argc, argv);
    if (argc != 3)
        return 2;
    for (int i = 0; i < 2; i++) {
        const bare *layer = bare_create(32, std::strtol(argv[1 + i], nullptr, 10), 14);

        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it
        benchmark::RegisterBenchmark(names[i], [layer](benchmark::State &state) {
            for ([[maybe_unused]] auto step : state)
                bare_run(layer);
        })->UseRealTime();
    }
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}
