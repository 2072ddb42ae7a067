#include "core/model/passmark.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

std::optional<decltype(PassMark::limit)> parseLimit(std::string_view text) {
    const auto sign = text.find_first_of("<>=");
    if (sign == std::string_view::npos) return std::nullopt;
    const auto figure = lowerCase(trim(text.substr(0, sign)));
    const auto value = trim(text.substr(sign + 1));
    if (figure == "lost" && text[sign] == '=' && value == "0") return NoLoss{};

    const auto statistic = enumNamed<Statistic>(figure);
    const auto time = parseTime(value);
    if (statistic && time && text[sign] == '<') return LatencyLimit{*statistic, *time};

    if (figure != "bw" || text[sign] != '>') return std::nullopt;
    if (const auto rate = parseRate(value)) return *rate;
    if (const auto share = parsePercentage(value)) return LinkShare{*share};
    return std::nullopt;
}

} // namespace

bool PassMark::appliesTo(std::string_view testName, bool isLatency) const {
    if (test && test->name != testName) return false;
    return std::holds_alternative<NoLoss>(limit) || std::holds_alternative<LatencyLimit>(limit) == isLatency;
}

std::string PassMark::describeTests() const {
    if (test) return std::string(test->name);
    if (std::holds_alternative<NoLoss>(limit)) return "test";
    return std::holds_alternative<LatencyLimit>(limit) ? "latency test" : "bandwidth test";
}

Result<PassMark> parsePassMark(std::string_view text) {
    PassMark mark;
    auto rest = text;
    if (const auto colon = rest.find(':'); colon != std::string_view::npos) {
        const auto test = parseTest(trim(rest.substr(0, colon)));
        if (!test) return tl::unexpected(test.error());
        mark.test = *test;
        rest.remove_prefix(colon + 1);
    }
    if (const auto at = rest.find('@'); at != std::string_view::npos) {
        mark.size = parseBytes(trim(rest.substr(at + 1)));
        if (!mark.size)
            return fail(FailureKind::Usage, fmt::format("\"{}\" has no size after its @.", text),
                        "Write it as p99<5us@8 or bw>90%@1M.");
        rest = rest.substr(0, at);
    }
    const auto limit = parseLimit(rest);
    if (!limit)
        return fail(FailureKind::Usage, fmt::format("\"{}\" is not a pass mark.", text),
                    "Write median<2us, bw>90%, bw>190Gb/s, lost=0 or tcp.lat:p99<5us@8, in quotes.");
    mark.limit = *limit;
    if (mark.test && !mark.appliesTo(mark.test->name, mark.test->metric == Metric::Latency))
        return fail(FailureKind::Usage,
                    fmt::format("\"{}\" names a figure that {} does not measure.", text, mark.test->name));
    return mark;
}

} // namespace rdmascope
