// Text that a terminal would obey, and input that is large.
#include "core/base/printable.h"
#include "core/import/open.h"
#include "core/model/planfile.h"
#include "core/report/results.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <ctime>

namespace rdmascope::test {
namespace {

// In processor time, which other programs do not lengthen.
double secondsFor(const std::function<void()>& work) {
    const auto start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

// Eight times the input would take 64 times as long if the work were quadratic.
void expectAboutLinear(const std::function<void(int count)>& work) {
    const auto few = secondsFor([&] { work(2500); });
    const auto many = secondsFor([&] { work(20000); });
    EXPECT_LT(many, few * 24);
}

TEST(Printable, ControlsOverridesAndBrokenUtf8AreReplacedAndOtherTextStays) {
    // NOLINTBEGIN(misc-misleading-bidirectional): the override is what is tested
    EXPECT_EQ(printable("a\033[2J\a\r\x7f|\xc2\x9b|\xe2\x80\xae|\xe2\x81\xa6"), "a?[2J???|?|?|?");
    EXPECT_EQ(csvCell("a\033\a\xe2\x80\xae"), "a???");
    // NOLINTEND(misc-misleading-bidirectional)
    EXPECT_EQ(printable("\x9b|\xc0\x9b|\xe2\x80"), "?|??|??");
    EXPECT_EQ(printable("5 µs → 東京\t😀\n"), "5 µs → 東京\t😀\n");
    EXPECT_EQ(printableLine("a\nb"), "a?b");
    EXPECT_EQ(describe(VariantLabel{{"name", "a\nb"}}), "a?b");
}

TEST(LargeInput, APlanWithManyVariablesIsReadInAboutLinearTime) {
    expectAboutLinear([](int count) {
        std::string entries;
        for (int number = 0; number < count; ++number) entries += fmt::format(R"("V{}=1",)", number);
        const auto plan = valueOrThrow(decodePlan(R"({"settings": {"env": [)" + entries + R"("V0=2"]}})"));
        const auto variables = Settings().with(plan.settings)[key::env];
        ASSERT_EQ(std::ssize(variables), count);
        EXPECT_EQ(variables.front(), "V1=1");
        EXPECT_EQ(variables.back(), "V0=2");
    });
}

TEST(LargeInput, ATableOfFallingSizesIsReadInAboutLinearTime) {
    expectAboutLinear([](int count) {
        std::string text = "# Benchmarking PingPong\n#bytes #repetitions t[usec] Mbytes/sec\n";
        for (int size = count; size > 0; --size) text += fmt::format("{} 1000 1.50 2.00\n", size);
        const auto points = valueOrThrow(importText(text)).series.at(0).points;
        EXPECT_EQ(std::ssize(points), count);
        EXPECT_TRUE(std::ranges::is_sorted(points, {}, &Point::bytes));
    });
}

} // namespace
} // namespace rdmascope::test
