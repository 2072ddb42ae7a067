#include "core/analysis/rules/rerun.h"

#include "core/base/text.h"

#include <fmt/format.h>

namespace rdmascope::rules {
namespace {

Changes choicesOf(const End& end) {
    if (end.device.empty()) return {{key::iface, end.iface}};
    Changes choices{{key::device, end.device}, {key::port, std::to_string(end.port)}};
    if (end.gid) choices.emplace_back(key::gid, std::to_string(end.gid->index));
    return choices;
}

// A value that the table refuses can only come from a damaged file, and is left to be chosen.
void applyChanges(Settings& settings, const Changes& changes) {
    for (const auto& [name, value] : changes)
        if (value.empty() || !settings.set(name, value)) settings.erase(name);
}

std::vector<End> gidsOn(const EndView& end) {
    std::vector<End> ends;
    for (const auto& device : end.node->devices)
        for (const auto& port : device.ports)
            for (const auto& gid : port.gids)
                if (port.active())
                    ends.push_back(
                        {.node = end.name(), .device = device.name, .port = port.number, .gid = gid});
    return ends;
}

} // namespace

Changes noPathChoices() {
    Changes cleared;
    for (const auto name : key::ofPath) cleared.emplace_back(name, "");
    return cleared;
}

Rerun rerunOf(const SeriesView& view, std::string title, const Changes& changes) {
    Plan plan{.nodes = view.nodes(), .settings = view.step.settings};
    if (view.run.plan.variants.empty() && view.run.plan.nodes.size() < 2)
        plan.nodes = view.run.plan.nodes; // one name stands for both ends
    applyChanges(plan.settings, {{key::pairs, ""}, {key::require, ""}, {key::test, view.step.test}});
    applyChanges(plan.settings, changes);
    const auto* test = findTest(plan.settings[key::test]);
    if (test) plan.settings = plan.settings.forTest(*test, view.nodes());
    for (const auto& end : view.step.ends) {
        auto own = test ? end.own.forTest(*test) : end.own;
        for (const auto& [name, value] : changes) own.erase(name);
        if (!own.empty()) plan.perNode[end.node] = own;
    }
    return {std::move(title), std::move(plan)};
}

Rerun rerunBetween(const SeriesView& view, std::string title, const std::vector<End>& ends) {
    auto rerun = rerunOf(view, std::move(title), noPathChoices());
    for (const auto& end : ends) applyChanges(rerun.plan.perNode[end.node], choicesOf(end));
    return rerun;
}

std::optional<Rerun> everyGidPair(const SeriesView& view) {
    if (view.ends.size() != 2 || !view.ends[0].node || !view.ends[1].node) return std::nullopt;
    auto changes = noPathChoices();
    changes.insert(changes.end(), {{key::test, "verbs.send.lat"},
                                   {key::sizes, "8"},
                                   {key::iters, "10"},
                                   {key::time, ""},
                                   {key::timeout, "1"},
                                   {key::rounds, "1"},
                                   {key::diagnose, "off"}});
    auto rerun = rerunOf(view, "Try every GID pair", changes);
    const auto theirs = gidsOn(view.ends[1]);
    for (const auto& from : gidsOn(view.ends[0]))
        for (const auto& to : theirs) {
            const auto &a = *from.gid, &b = *to.gid;
            if (a.type != b.type || isIpv4(a.address) != isIpv4(b.address) ||
                rerun.plan.variants.size() == mostVariants)
                continue;
            auto& variant = rerun.plan.variants.emplace_back();
            variant.label["name"] = fmt::format("{} GID {} to {} GID {}", from.portId().text(), a.index,
                                                to.portId().text(), b.index);
            for (const auto* end : {&from, &to}) applyChanges(variant.perNode[end->node], choicesOf(*end));
        }
    return rerun.plan.variants.empty() ? std::nullopt : std::optional(rerun);
}

std::string flagsFor(const std::vector<End>& ends) {
    std::vector<std::string> words;
    for (const auto& end : ends)
        for (const auto& [name, value] : choicesOf(end))
            if (name != key::port || value != "1")
                words.insert(words.end(), {"--on", fmt::format("{}:{}={}", end.node, name, value)});
    return shellCommand(words);
}

} // namespace rdmascope::rules
