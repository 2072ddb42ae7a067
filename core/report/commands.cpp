// The commands that reproduce a report's runs, with rdmascope and with the usual tools.
#include "core/report/sections.h"

#include "core/base/text.h"
#include "core/transport/mpi/openmpi/mca.h"
#include "core/transport/transport.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

void addLead(Report& report, std::string text) {
    report.blocks.emplace_back(block::Paragraph{std::move(text), block::Mark::Muted});
}

const Inventory* mpiNodeOf(const Run& run) {
    const auto usesMpi = [](const Series& series) { return series.step.isOf(TransportId::Mpi); };
    const auto mpi = std::ranges::find_if(run.series, usesMpi);
    const auto* node = mpi == run.series.end() ? nullptr : run.inventory(mpi->step.from());
    return node && node->mpi ? node : nullptr;
}

// Where the site's MCA parameters differed between the report's runs, each command brings its own, and
// ignores the files of the day.
Settings withOwnSiteParameters(const Report& report, const Run& run, const Settings& settings) {
    const auto* node = mpiNodeOf(run);
    const auto hadOthers = [&](const auto& other) {
        const auto* theirs = mpiNodeOf(*other);
        return theirs && theirs->mpi->siteParameters != node->mpi->siteParameters;
    };
    if (!node || std::ranges::none_of(report.runs, hadOthers)) return settings;
    Settings site;
    for (const auto& entry : openmpi::siteAsItWas(*node)) static_cast<void>(site.set(key::mca, entry));
    return site.with(settings);
}

void addPeerCommands(Report& report) {
    constexpr std::size_t mostTests = 12;
    std::set<std::pair<std::string, std::string>> seen;
    for (const auto& side : report.sides) {
        // Of a cluster, the pair that shows the trouble comes first.
        auto order = side.series;
        const auto focus = report.summaries.at(side.run).focus.series;
        std::stable_partition(order.begin(), order.end(), [&](SeriesId index) { return index == focus; });
        for (const auto index : order) {
            auto step = side.seriesAt(index).step;
            if (side.imported() || involvesLoad(step.purpose) || seen.size() == mostTests ||
                seen.contains({side.name, step.test}))
                continue;
            step.settings = withOwnSiteParameters(report, *side.run, step.settings);
            for (const auto& [node, words] : referenceCommands(*side.run, step)) {
                if (seen.emplace(side.name, step.test).second)
                    report.blocks.emplace_back(
                        block::Heading{fmt::format("{}{} with {}", sidePrefix(report, side), step.test,
                                                   referenceProgram(step)),
                                       true});
                addLead(report, fmt::format("On {}:", node));
                report.blocks.emplace_back(block::Code{shellCommand(words)});
            }
        }
    }
}

} // namespace

void addCommands(Report& report) {
    report.blocks.emplace_back(block::Heading{"To reproduce"});
    for (const auto& run : report.runs) {
        auto plan = run->plan;
        plan.settings = withOwnSiteParameters(report, *run, plan.settings);
        const auto command = run->isImported() ? run->series.front().launchCommand : commandLine(plan);
        if (command.empty()) continue;
        if (report.runs.size() > 1) addLead(report, runPrefix(report, *run) + runTitle(*run));
        report.blocks.emplace_back(block::Code{command});
    }
    addPeerCommands(report);
    if (std::holds_alternative<block::Heading>(report.blocks.back())) report.blocks.pop_back();
}

} // namespace rdmascope
