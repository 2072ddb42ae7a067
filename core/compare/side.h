// The sides of a comparison: whole runs, the variants of one run, or single series.
#pragma once

#include "core/model/run.h"

#include <memory>

namespace rdmascope {

// Refers to its run, which must outlive it.
struct ComparedSide {
    std::string name;  // for sentences: "B", "qp=ud"
    std::string title; // what the name stands for; empty where it speaks for itself
    const Run* run = nullptr;
    std::vector<SeriesId> series;

    const Series& seriesAt(SeriesId index) const { return run->series.at(index); }
    bool imported() const { return run->isImported(); }
    bool isUnderLoad() const;    // it has only the loaded part of its run
    std::string caption() const; // "B (after)" for a run with a name, else the side's name
};

std::string letterName(std::size_t index); // "A" to "Z", then "AA"

// Its name, else its nodes and date.
std::string runTitle(const Run& run);
std::string describeNodes(const Run& run); // "n01, n02", or "16 nodes"

std::vector<const Run*> pointersTo(const std::vector<std::shared_ptr<const Run>>& runs);

// Several runs are a side each. One run gives its variants; else its idle and its loaded part; else itself.
std::vector<ComparedSide> sidesOf(const std::vector<const Run*>& runs);

// The set-ups of its plan that the side's series came from. None for another tool's file.
std::vector<Variant> setUpsOf(const ComparedSide& side);
std::optional<Variant> setUpOf(const Run& run, const Series& series);

} // namespace rdmascope
