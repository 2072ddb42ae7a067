// What the parts of a run in progress share.
#pragma once

#include "core/engine/meeting.h"
#include "core/engine/recorder.h"

namespace rdmascope {

struct Session {
    Venue venue;
    Recorder& recorder;
    std::list<std::vector<Inventory>> inventories; // one probe for each set of surroundings
    std::vector<NodeViews> nodesOfSeries;          // empty for a series that will not be measured

    // Called with each visit and at the end of each sitting, with the share of that series which is done.
    std::function<void(std::size_t series, double done, int pass)> advanced;

    const Series& series(std::size_t index) const { return recorder.run().series[index]; }

    // Records a new series, and gives its number.
    std::size_t plan(Step step, NodeViews nodes, std::optional<std::size_t> replaces = {}) {
        const auto index = replaces.value_or(recorder.run().series.size());
        recorder.record(SeriesPlanned{std::move(step), replaces});
        nodesOfSeries.resize(recorder.run().series.size());
        nodesOfSeries[index] = std::move(nodes);
        return index;
    }
};

} // namespace rdmascope
