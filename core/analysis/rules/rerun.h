// Plans that would confirm a finding.
#pragma once

#include "core/analysis/findings.h"
#include "core/analysis/seriesview.h"

namespace rdmascope::rules {

// An empty value takes the setting away, and so leaves it to be chosen.
using Changes = std::vector<std::pair<SettingName, std::string>>;

Changes noPathChoices(); // leaves the port, GID and interface to be chosen

// The series by itself: its nodes, its test and its variant's settings, with these changes on every node.
Rerun rerunOf(const SeriesView& view, std::string title, const Changes& changes = {});

// The same, between exactly these ports and GIDs.
Rerun rerunBetween(const SeriesView& view, std::string title, const std::vector<End>& ends);

// One small message for each pair of GIDs that could talk. Nothing where there is no such pair.
std::optional<Rerun> everyGidPair(const SeriesView& view);

// "--on n01:device=mlx5_0 --on n01:gid=3 …"
std::string flagsFor(const std::vector<End>& ends);

} // namespace rdmascope::rules
