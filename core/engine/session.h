// What the parts of a run in progress share.
#pragma once

#include "core/engine/processgroup.h"
#include "core/engine/recorder.h"

#include <set>

namespace rdmascope {

struct Session {
    ProcessContext context;
    Recorder& recorder;
    std::list<std::vector<Inventory>> inventories; // one probe for each set of surroundings
    std::vector<NodeViews> nodesOfSeries;          // empty where a node was not reached
    std::set<SeriesId> pending;                    // the series that are still to be measured
    std::map<SeriesId, SeriesId> loadOf;           // by the series that is measured under it
    std::map<std::string, Rate> pathRates;         // what each path carries, for loads that are a share of it
    int measuring = 0;                             // how many series have a visit in progress

    // Called with each visit and at the end of each round, with the share of that series which is done.
    std::function<void(SeriesId series, double done, int pass)> advanced = [](SeriesId, double, int) {};

    const Series& series(SeriesId index) const { return recorder.run().series[index]; }

    // Records a new series, or a new attempt at one, and gives its id.
    SeriesId plan(Step step, NodeViews nodes, std::optional<SeriesId> replaces = {}) {
        const auto index = replaces.value_or(SeriesId(recorder.run().series.size()));
        if (replaces)
            recorder.record(SeriesPlanned{
                .step = std::move(step), .replaces = index, .attempt = series(index).attempt + 1});
        else
            recorder.record(SeriesPlanned{.step = std::move(step), .number = index});
        nodesOfSeries.resize(recorder.run().series.size());
        nodesOfSeries[index] = std::move(nodes);
        pending.insert(index);
        return index;
    }

    void end(SeriesId index, std::optional<Failure> failure = {}) {
        recorder.record(SeriesEnded{index, std::move(failure)});
        if (pending.erase(index) != 0) advanced(index, 1, -1);
    }
};

} // namespace rdmascope
