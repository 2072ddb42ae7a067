// list-runs FOLDER: times the listing of stored runs, for tests/bench/verdicts.sh.
#include "core/store/library.h"

#include <fmt/format.h>

int main(int argc, char** argv) {
    if (argc != 2) return 2;
    const auto start = std::chrono::steady_clock::now();
    const auto runs = rdmascope::listRuns(argv[1]);
    const auto took = rdmascope::formatTime(std::chrono::steady_clock::now() - start);
    std::puts(fmt::format("Listed {} runs in {}.", runs.size(), took).c_str());
}
