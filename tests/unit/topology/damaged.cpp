// Files that libhwloc does not survive.
#include "core/topology/hwloc.h"
#include "core/topology/isolate.h"
#include "tests/unit/topology/listings.h"

#include <gmock/gmock.h>
#include <unistd.h>

namespace rdmascope {
namespace {

TEST(Hwloc, AFileThatLacksAnyOneAttributeIsReadOrRefused) {
    const auto& whole = listings::machine;
    int refused = 0;
    for (auto equals = whole.find("=\"", whole.find("<object")); equals != std::string::npos;
         equals = whole.find("=\"", equals + 1)) {
        const auto start = whole.rfind(' ', equals);
        const auto end = whole.find('"', equals + 2) + 1;
        const auto machine = readHwloc(whole.substr(0, start) + whole.substr(end));
        if (machine) continue;
        ++refused;
        EXPECT_THAT(machine.error().cause, testing::HasSubstr("damaged"));
    }
    EXPECT_GT(refused, 0);
}

TEST(Isolate, ACrashOrAHangCostsOnlyTheChild) {
    const std::chrono::seconds limit(1);
    const auto hang = [] { return std::to_string(pause()); };
    EXPECT_EQ(runIsolated([] { return "done"; }, limit), "done");
    EXPECT_EQ(runIsolated([]() -> std::string { std::abort(); }, limit), std::nullopt);
    EXPECT_EQ(runIsolated(hang, limit), std::nullopt);
}

} // namespace
} // namespace rdmascope
