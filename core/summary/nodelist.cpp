// Nodes as a list to copy, which rdmascope, Slurm and pdsh all read.
#include "core/summary/summary.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <span>

namespace rdmascope {
namespace {

// "n07" is "n" and "07".
std::pair<std::string, std::string> stemAndNumber(const std::string& node) {
    constexpr std::size_t mostDigits = 9;
    const auto start = node.find_last_not_of("0123456789") + 1;
    const bool isPlain = node.find_first_of(":[") == std::string::npos && start != 0;
    if (!isPlain || node.size() - start > mostDigits) return {node, ""};
    return {node.substr(0, start), node.substr(start)};
}

// "01-03,07"
std::string rangesOf(std::span<const std::string> numbers) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0; first < numbers.size();) {
        auto last = first;
        while (last + 1 < numbers.size() &&
               numbers[last + 1] ==
                   fmt::format("{:0{}}", std::stoi(numbers[last]) + 1, numbers[first].size()))
            ++last;
        ranges.push_back(first == last ? numbers[first] : numbers[first] + "-" + numbers[last]);
        first = last + 1;
    }
    return join(ranges, ",");
}

} // namespace

std::string nodeListOf(const std::vector<std::string>& nodes) {
    constexpr std::size_t mostInFull = 16;
    if (nodes.size() <= mostInFull) return join(nodes, ",");
    std::vector<std::string> parts;
    for (auto node = nodes.begin(); node != nodes.end();) {
        const auto stem = stemAndNumber(*node).first;
        std::vector<std::string> numbers;
        for (; node != nodes.end() && *node != stem && stemAndNumber(*node).first == stem; ++node)
            numbers.push_back(stemAndNumber(*node).second);
        if (numbers.empty())
            parts.push_back(*node++);
        else
            parts.push_back(numbers.size() == 1 ? stem + numbers[0]
                                                : fmt::format("{}[{}]", stem, rangesOf(numbers)));
    }
    return join(parts, ",");
}

} // namespace rdmascope
