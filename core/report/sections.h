// The sections of a report, each of which appends its blocks.
#pragma once

#include "core/report/document.h"

namespace rdmascope {

// A side with more series than this is shown as a summary and a list, not curve by curve.
inline constexpr std::size_t mostSeriesInFull = 24;

void addAnswer(Report& report); // the first page: the summary, what differs, and the chart that shows it
void addHeadlines(Report& report);
void addRequirements(Report& report);
void addCharts(Report& report);
void addTopology(Report& report);
void addFindings(Report& report);
void addDifferences(Report& report);
void addTables(Report& report);
void addDefinitions(Report& report);
void addCommands(Report& report);
void addLogs(Report& report);

inline constexpr std::size_t mostDifferencesUpFront = 10;

// Those that show the answer. The rest go into the report's `otherCharts`.
std::vector<block::Figure> chooseCharts(Report& report);
block::Table differencesFor(const Report& report);
block::Cell statusCell(Status status);

// "B: ", or nothing where the report has only one run, or one side.
std::string runPrefix(const Report& report, const Run& run);
std::string runLetter(const Report& report, const Run& run); // the same without its colon
std::string sidePrefix(const Report& report, const ComparedSide& side);

// Keeps the first rows of a long table, and says how many more there are.
void addCapped(Report& report, block::Table table, std::size_t most);

} // namespace rdmascope
