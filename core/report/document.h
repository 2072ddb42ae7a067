// A report as a list of blocks of plain text and figures. Each format escapes and lays them out in its own
// way.
#pragma once

#include "core/compare/comparison.h"
#include "core/store/files.h"
#include "core/summary/summary.h"

#include <functional>
#include <memory>
#include <set>

namespace rdmascope {

namespace block {

enum class Mark { Plain, Muted, Good, Warning, Bad };

constexpr auto namesOf(Mark) {
    return std::array{"plain", "muted", "good", "warning", "bad"};
}

struct Heading {
    std::string text;
    bool minor = false;
};

struct Paragraph {
    std::string text;
    Mark mark = Mark::Plain;
};

// Set off by a coloured bar: the verdict, or a finding.
struct Callout {
    Mark mark = Mark::Plain;
    std::vector<std::string> lead; // in bold
    std::vector<std::string> lines;
};

struct Cell {
    std::string text;
    Mark mark = Mark::Plain;
};

struct Table {
    std::vector<std::string> header;
    std::vector<std::vector<Cell>> rows;
    std::size_t textColumns = SIZE_MAX; // the rest hold numbers, and are aligned right

    void add(const std::vector<std::string>& texts);
    void dropColumn(std::size_t column);
    void dropEmptyColumns();
};

struct Code {
    std::string text;
};

struct Figure {
    enum class Kind { Latency, Bandwidth, Ratio, Distribution, HeatMap, Path, Fabric, Setting, Timeline };

    Kind kind = Kind::Latency;
    std::vector<std::vector<SeriesId>> series; // for each of the report's sides, those to draw
    std::vector<std::size_t> pairings;         // of a ratio
    Bytes size;                                // of a distribution
    std::shared_ptr<const Matrix> matrix;
    std::string caption;
};

constexpr auto namesOf(Figure::Kind) {
    return std::array{"latency", "bandwidth", "ratio",   "distribution", "matrix",
                      "path",    "fabric",    "setting", "timeline"};
}

} // namespace block

using Block =
    std::variant<block::Heading, block::Paragraph, block::Callout, block::Table, block::Code, block::Figure>;

// What follows the answer, which every report has.
enum class Section { Figures, Marks, Charts, Topology, Findings, Tables, Definitions, Commands, Log };

constexpr auto namesOf(Section) {
    return std::array{"figures", "marks",       "charts",   "topology", "findings",
                      "tables",  "definitions", "commands", "log"};
}

// Separated by commas, or "none".
Result<std::set<Section>> parseSections(std::string_view text);

struct ReportOptions {
    std::string title; // empty for one that says what was measured
    bool anonymize = false;
    RateUnit unit = RateUnit::Bits;
    std::string text;                          // the sender's own, which follows the answer
    std::optional<std::set<Section>> sections; // nothing for all
    double tolerance = usualTolerance;
};

struct Report {
    std::string title;
    std::string sendersText;
    std::string byline;
    RateUnit unit = RateUnit::Bits;
    std::vector<std::shared_ptr<const Run>> runs; // what the rest refers to
    std::map<const Run*, Diagnosis> diagnoses;
    std::map<const Run*, Summary> summaries;
    std::vector<ComparedSide> sides;
    std::optional<Comparison> comparison;
    std::vector<Block> blocks;
    std::vector<block::Figure> otherCharts; // than those that show the answer
    Readers readers = Readers::AsUmaskSays; // of a file that shows commands and variables
};

// Of one run or more. The first run, or a lone run's first variant, is the baseline.
Report makeReport(std::vector<std::shared_ptr<const Run>> runs, const ReportOptions& options = {});

// Without the figures, so it needs no window.
std::string markdownOf(const Report& report);

// One file that loads nothing. `draw` gives a figure as SVG, or nothing to leave it out.
std::string htmlOf(const Report& report, const std::function<std::string(const block::Figure&)>& draw);

// For monitoring, and for continuous integration.
std::string prometheusOf(const Report& report);
std::string junitOf(const Report& report);

// Prometheus text is read by another user's program, and has commands and variables only where they were
// varied.
Readers readersOf(const Report& report, std::string_view ending);

inline constexpr std::string_view reportEndings = ".html, .pdf, .svg, .png, .md, .csv, .json, .prom or .xml";

// The formats that need no drawing, by a file's ending, such as ".md". Nothing for any other.
std::optional<std::string> textOf(const Report& report, std::string_view ending);

} // namespace rdmascope
