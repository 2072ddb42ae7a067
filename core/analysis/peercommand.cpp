// The perftest, qperf or OSU command that measures what a step does.
#include "core/analysis/peercommand.h"

#include "core/base/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

using CommandWords = std::vector<std::string>;

CommandWords onCpuOf(const End& end) {
    return end.cpus.empty() ? CommandWords{} : CommandWords{"taskset", "-c", describeCpus(end.cpus)};
}

CommandWords perftestWords(const Step& step, const TestSpec& test) {
    const auto& from = step.ends.front();
    auto settings = step.settingsOf(from);
    settings.erase(key::load); // which is another step's
    settings = settings.forTest(test);
    const bool cm = settings[key::connect] == "cm", latency = step.isLatency();
    auto words = onCpuOf(from);
    const auto add = [&](const CommandWords& more) { words.insert(words.end(), more.begin(), more.end()); };
    const auto value = [&](std::string_view name, const std::string& option) {
        if (settings.has(name)) add({option, settings.text(name)});
    };
    const auto flag = [&](bool on, const std::string& option) {
        if (on) add({option});
    };
    add({std::string(test.peer), "-d", from.device, "-i", std::to_string(from.port)});
    if (from.gid && !cm) add({"-x", std::to_string(from.gid->index)});
    if (const auto qp = settings[key::qp]; qp != "rc") add({"-c", qp == "uc" ? "UC" : "UD"});
    add(step.sizes.size() == 1 ? CommandWords{"-s", std::to_string(step.sizes[0].count)}
                               : CommandWords{"-a"});
    if (settings[key::qp] == "rc") add({"-u", settings.text(key::qpTimeout)});
    value(key::iters, "-n");
    value(key::mtu, "-m");
    value(key::sl, "-S");
    value(key::tclass, cm ? "--tos" : "--tclass");
    value(key::inlineSize, "-I");
    value(key::retries, "--retry_count");
    value(key::window, "-t");
    value(key::qps, "-q");
    value(key::cqMod, "-Q");
    value(key::postList, "-l");
    if (settings[key::atomic] == "compare-swap") add({"-A", "CMP_AND_SWAP"});
    flag(test.metric == Metric::TwoWayBandwidth, "-b");
    flag(cm, "-R");
    flag(settings[key::wait] == "events", "-e");
    flag(settings[key::srq], "--use-srq");
    flag(settings[key::immediate] && test.operation == Operation::Write, "--write_with_imm");
    flag(settings[key::hugePages], "--use_hugepages");
    flag(!step.relaxesOrdering(), "--disable_pcie_relaxed");
    flag(!latency, "--report_gbits");
    add({cm ? step.ends.back().address : step.to()});
    return words;
}

CommandWords qperfWords(const Step& step, const TestSpec& test) {
    auto words = onCpuOf(step.ends.front());
    const auto first = step.sizes.front().count, last = step.sizes.back().count;
    words.insert(words.end(), {"qperf", step.ends.back().address, "-oo",
                               fmt::format("msg_size:{}:{}:*2", first, last), "-vu", std::string(test.peer)});
    return words;
}

CommandWords osuWords(const Step& step, const TestSpec& test) {
    CommandWords words{peerProgram(step)};
    if (test.operation != Operation::Barrier)
        words.insert(words.end(),
                     {"-m", fmt::format("{}:{}", step.sizes.front().count, step.sizes.back().count)});
    if (test.isOneSided()) words.insert(words.end(), {"-s", step.settings[key::sync]});
    if (step.settings.has(key::window) && !step.isLatency())
        words.insert(words.end(), {"-W", step.settings.text(key::window)});
    return words;
}

} // namespace

std::string peerProgram(const Step& step) {
    const auto* test = findTest(step.test);
    if (!test) return "";
    const bool twoSidedMpi = test->family == Family::Mpi && test->operation == Operation::Send;
    if (!twoSidedMpi || step.settings[key::ranks] == 1) return std::string(test->peer);
    return step.isLatency() ? "osu_multi_lat" : "osu_mbw_mr";
}

std::string peerCommand(const Step& step) {
    const auto* test = findTest(step.test);
    if (!test || test->peer.empty() || step.ends.empty() || step.sizes.empty()) return "";
    return shellCommand((test->family == Family::Verbs ? perftestWords
                         : test->family == Family::Tcp ? qperfWords
                                                       : osuWords)(step, *test));
}

} // namespace rdmascope
