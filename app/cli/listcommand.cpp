// rdmascope list.
#include "app/cli/commands.h"

#include "app/cli/runfiles.h"
#include "app/cli/table.h"
#include "app/cli/wrapping.h"
#include "core/base/text.h"
#include "core/history/baseline.h"
#include "core/model/json.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {
namespace {

struct ListedRun {
    StoredRun run;
    std::string shortName; // "last~2"
    bool isBaseline = false;
};

std::vector<ListedRun> runsMatching(const std::string& query) {
    const auto baselines = listBaselines();
    std::vector<ListedRun> listed;
    for (std::size_t age = 0; const auto& run : listLibrary()) {
        const auto shortName = run.isOurs ? shortNameOf(age++) : "";
        const auto isItsCopy = [&](const StoredRun& baseline) { return isCopyOf(baseline, run); };
        if (matches(run, query))
            listed.push_back({run, shortName, std::ranges::any_of(baselines, isItsCopy)});
    }
    for (const auto& baseline : baselines) { // whose own file may be gone
        const auto isIt = [&](const ListedRun& one) { return isCopyOf(baseline, one.run); };
        if (matches(baseline, query) && std::ranges::none_of(listed, isIt))
            listed.push_back({baseline, "", true});
    }
    return listed;
}

Json listedJson(const ListedRun& listed) {
    const auto& run = listed.run;
    Json json{{"file", run.file.string()}, {"name", run.title()}, {"baseline", listed.isBaseline}};
    if (!run.isOurs) return json;
    json.update({{"started_at", run.startedAt},
                 {"status", run.status},
                 {"nodes", run.nodes},
                 {"tests", run.tests},
                 {"tags", run.annotation.tags}});
    if (!run.digest) return json;
    json.update({{"result", run.digest->result}, {"headline", run.digest->headline}});
    putField(json, "latency_ns", run.digest->latency);
    putField(json, "bytes_per_s", run.digest->bandwidth);
    return json;
}

std::string listedText(const std::vector<ListedRun>& listed) {
    std::vector<TableRow> rows{{"", "started (UTC)", "name", "result", "latency", "bandwidth", "file"}};
    for (const auto& [run, shortName, isBaseline] : listed)
        rows.push_back({shortName, formatDate(run.startedAt).substr(0, 16), run.title(),
                        isBaseline ? "baseline" : run.resultText(), run.latencyText(),
                        run.bandwidthText(RateUnit::Bits), run.file});
    return formatTable(rows, rows.front().size(), {"file"});
}

} // namespace

std::function<Exit()> listCommand(CLI::App& app) {
    const auto words = std::make_shared<std::vector<std::string>>();
    app.add_option("WORD", *words,
                   "Only runs with each of these in their name, tags, notes, nodes, tests, date or result");
    const auto* json = app.add_flag("--json")->description("Print JSON");
    app.footer(
        "The newest comes first. Other commands know it as last, and the next as last~1.\n\nExamples:\n  "
        "rdmascope list\n  rdmascope list nightly fail");
    return [=] {
        const auto listed = runsMatching(join(*words, " "));
        auto all = Json::array();
        for (const auto& run : listed) all.push_back(listedJson(run));
        if (*json)
            fmt::print("{}\n", toText(all, 2));
        else if (listed.empty())
            tell(words->empty() ? "The library has no run yet." : "No run matches.");
        else
            fmt::print("{}", listedText(listed));
        return Exit::Done;
    };
}

} // namespace rdmascope
