#include "core/transport/verbs/perftest.h"

#include "core/transport/transport.h"
#include "core/transport/verbs/parameters.h"

namespace rdmascope {

std::vector<std::string> perftestCommand(const Step& step) {
    using Words = std::vector<std::string>;
    const auto& test = *step.spec();
    const auto& from = step.ends.front();
    auto settings = step.settingsOf(from);
    settings.erase(key::load); // which is another step's
    settings = settings.forTest(test);
    const bool cm = settings[key::connect] == ConnectMode::Cm;
    auto words = tasksetWords(from);
    const auto add = [&](const Words& more) { words.insert(words.end(), more.begin(), more.end()); };
    const auto value = [&](SettingName name, const std::string& option) {
        if (settings.has(name)) add({option, settings.text(name)});
    };
    const auto flag = [&](bool on, const std::string& option) {
        if (on) add({option});
    };
    add({std::string(test.reference), "-d", from.device, "-i", std::to_string(from.port)});
    if (from.gid && !cm) add({"-x", std::to_string(from.gid->index)});
    if (const auto qp = settings[key::qp]; qp != QpType::Rc) add({"-c", std::string(titleOf(qp))});
    add(step.sizes.size() == 1 ? Words{"-s", std::to_string(step.sizes[0].count)} : Words{"-a"});
    if (settings[key::qp] == QpType::Rc) add({"-u", settings.text(key::qpTimeout)});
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
    if (settings[key::atomic] == AtomicOperation::CompareSwap) add({"-A", "CMP_AND_SWAP"});
    flag(test.metric == Metric::TwoWayBandwidth, "-b");
    flag(cm, "-R");
    flag(settings[key::wait] == WaitMode::Events, "-e");
    flag(settings[key::srq], "--use-srq");
    flag(settings[key::immediate] && test.operation == Operation::Write, "--write_with_imm");
    flag(settings[key::hugePages], "--use_hugepages");
    flag(!verbsParameters(step).relaxesOrdering, "--disable_pcie_relaxed");
    flag(!step.isLatency(), "--report_gbits");
    add({cm ? step.ends.back().address : step.to()});
    return words;
}

} // namespace rdmascope
