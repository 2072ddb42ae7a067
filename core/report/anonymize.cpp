#include "core/report/anonymize.h"

#include "core/model/text.h"
#include "core/report/aliases.h"

#include <functional>

namespace rdmascope {
namespace {

// Applies a change to every text in a run that a site or a user had a hand in.
class TextWalk {
public:
    explicit TextWalk(std::function<std::string(std::string_view)> change) : m_change(std::move(change)) {}

    void operator()(Run& run) const {
        all(run.nodes, run.plan, run.annotation.name, run.annotation.tags, run.annotation.notes, run.series,
            run.failures, run.fabric);
        for (auto& trial : run.trials) visit(trial.ends);
        for (auto& line : run.log) all(line.node, line.text);
    }

private:
    void all(auto&... parts) const { (visit(parts), ...); }

    void visit(std::string& text) const { text = m_change(text); }

    template <class T>
    void visit(std::vector<T>& items) const {
        for (auto& item : items) visit(item);
    }

    template <class T>
    void visit(std::optional<T>& item) const {
        if (item) visit(*item);
    }

    // These keys are names of settings and parameters.
    void visit(std::map<std::string, std::string>& values) const {
        for (auto& [name, value] : values) visit(value);
    }

    template <class T>
    void visitKeys(std::map<std::string, T>& items) const {
        std::map<std::string, T> renamed;
        for (auto& [key, item] : items) renamed[m_change(key)] = std::move(item);
        items = std::move(renamed);
    }

    void visit(std::map<std::string, Settings>& perNode) const {
        visitKeys(perNode);
        for (auto& [node, settings] : perNode) visit(settings);
    }

    // A value that would no longer be valid is one of our own words, such as a test's name, and no secret.
    std::string changedValue(const std::string& name, const std::string& value) const {
        auto changed = m_change(value);
        if (Settings().set(name, changed)) return changed;
        const auto [key, rest] = splitAssignment(value);
        if (findSetting(name)->type != SettingType::List || name == "require") return value;
        return join(split(m_change(key), "-["), "_") + "=" + m_change(rest);
    }

    void visit(Settings& settings) const {
        Settings changed;
        for (const auto& [name, values] : settings.values())
            for (const auto& value : values) valueOrThrow(changed.set(name, changedValue(name, value)));
        settings = std::move(changed);
    }

    void visit(Varied& varied) const {
        for (auto& value : varied.values) value = changedValue(varied.name, value);
    }

    void visit(Variant& variant) const {
        all(variant.label, variant.nodes, variant.settings, variant.perNode);
    }
    void visit(Plan& plan) const { all(plan.nodes, plan.settings, plan.perNode, plan.vary, plan.variants); }
    void visit(Failure& failure) const { all(failure.node, failure.cause, failure.nextStep, failure.call); }
    void visit(Gid& gid) const { all(gid.address, gid.netdev); }
    void visit(IpAddress& address) const { visit(address.address); }
    void visit(Interface& interface) const { all(interface.name, interface.parent, interface.addresses); }
    void visit(Port& port) const { all(port.netdev, port.gids); }
    void visit(Device& device) const { all(device.name, device.guid, device.ports); }
    void visit(MpiInstallation& mpi) const {
        all(mpi.mpirun, mpi.libraryFolder, mpi.other, mpi.siteParameters);
    }
    void visit(ProcessFacts& process) const { visit(process.hostname); }

    void visit(Inventory& node) const {
        all(node.node, node.hostname, node.bootId, node.user, node.system, node.interfaces, node.devices,
            node.mpi);
    }

    void visit(End& end) const {
        all(end.node, end.device, end.gid, end.iface, end.address, end.own, end.reasons);
    }

    void visit(EndFacts& facts) const {
        all(facts.processes, facts.granted);
        visitKeys(facts.counters);
    }

    void visit(Series& series) const {
        all(series.step.variant, series.step.ends, series.step.settings, series.facts, series.failure,
            series.launchCommand, series.mpiParameters, series.toolSettings);
    }

    std::function<std::string(std::string_view)> m_change;
};

void learnNodes(Aliases& aliases, const Run& run) {
    for (const auto& node : nodesOf(run.plan)) aliases.learnTarget(node);
    for (const auto& variant : variantsOf(run.plan))
        for (const auto& hop : split(variant.settings.text("jump"), ",")) aliases.learnTarget(hop);
    for (const auto& node : run.nodes) {
        aliases.learnTarget(node.node);
        aliases.learnHost(node.hostname);
        aliases.learnUser(node.user);
    }
    for (const auto& series : run.series)
        for (const auto& facts : series.facts)
            for (const auto& process : facts.processes) aliases.learnHost(process.hostname);
}

// ibnetdiscover quotes a description of every adapter and switch, which names hosts far beyond the run's.
void learnFabric(Aliases& aliases, const std::string& fabric) {
    for (const auto& line : split(fabric, "\n")) {
        const auto quote = line.substr(std::min(line.find_first_of("\"'"), line.size()), 1);
        for (auto start = line.find(quote); !quote.empty() && start != std::string::npos;) {
            const auto end = line.find(quote, start + 1);
            if (end == std::string::npos) break;
            const auto description = line.substr(start + 1, end - start - 1);
            const auto words = split(description);
            const bool guid = description.size() == 18 && description[1] == '-' &&
                              contains("SHR", description.substr(0, 1));
            if (words.size() == 2 &&
                words.back().find_first_of("_-") != std::string::npos) // "n01 mlx5_0", "n01 HCA-1"
                aliases.learnHost(words.front());
            else if (!guid)
                aliases.learnName(description, "device");
            start = line.find(quote, end + 1);
        }
    }
}

// Another tool's log does not say which of its words are names, so nothing is kept of its free text.
void dropQuotations(Run& run) {
    for (auto& series : run.series) {
        if (series.tool.empty()) continue;
        run.annotation = {.name = run.series.front().tool + " output"};
        series.launchCommand.clear();
        if (series.failure)
            series.failure->cause =
                series.failure->cause.substr(0, series.failure->cause.find(" The log says:"));
    }
}

} // namespace

std::vector<Run> anonymized(std::vector<Run> runs) {
    Aliases aliases;
    for (const auto& run : runs) learnNodes(aliases, run);
    const TextWalk learn([&](std::string_view text) {
        aliases.learnFrom(text);
        return std::string(text);
    });
    for (auto& run : runs) {
        dropQuotations(run);
        learnFabric(aliases, run.fabric);
        learn(run);
    }
    const TextWalk replace([&](std::string_view text) { return aliases.replaced(text); });
    for (auto& run : runs) replace(run);
    return runs;
}

} // namespace rdmascope
