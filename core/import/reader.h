// What the readers of other tools' output share. Every reader sees every line, and keeps what its own tool's
// banners say; rows go to the table that was opened last.
#pragma once

#include "core/import/line.h"
#include "core/model/run.h"

#include <memory>
#include <span>

namespace rdmascope {

inline constexpr double mebibyte = 1024 * 1024;

// Where a table's cells stand. Whatever comes before its header, such as a time, comes before its rows too.
struct Columns {
    std::size_t prefixWords = 0;
    std::vector<std::string> names; // in lower case

    std::optional<std::size_t> indexOf(std::string_view nameStart) const;
};

class Row {
public:
    // Nothing unless the line has at least this many cells, all numbers or a validation's result.
    static std::optional<Row> of(const Line& line, const Columns& columns, std::size_t least);

    std::size_t size() const { return m_cells.size(); }
    const std::string& cell(std::size_t index) const { return m_cells.at(index); }

    // These give nothing where there is no such column.
    std::optional<double> value(std::string_view nameStart) const;
    std::optional<std::uint64_t> count(std::string_view nameStart) const;
    void copyTime(std::string_view nameStart, Statistic statistic, Point& point) const; // from microseconds

private:
    const Columns* m_columns = nullptr;
    std::size_t m_lineNumber = 0;
    std::vector<std::string> m_cells;
};

// A point without figures yet.
Point reportedPoint(std::optional<std::uint64_t> size);

struct PrintedTable {
    Series series;
    std::optional<Bytes> usualEnd; // the size that ends a whole sweep
    bool endPromised = false;      // the log shows that this sweep was to go that far
    bool awaitsClosing = false;    // the tool closes its tables, and has not closed this one
    std::string interruption;      // a later line that tells of a kill, a crash or a time limit
    std::string complaint;         // a later line that tells of an error
    std::size_t rows = 0;

    // Another row for a size is a later interval of time. It becomes the figure, and all are kept as passes.
    // The points stay in the order of their rows until the whole text is read.
    void add(Point point, Seconds at = {});
    Bytes largestSize() const { return m_placeOfSize.empty() ? Bytes{} : m_placeOfSize.rbegin()->first; }

    // Whether the text ends within this row, which is then no result.
    bool cutWithin(const Line& line, const Row& row);

private:
    std::map<Bytes, std::size_t> m_placeOfSize; // among the points
    std::string m_lastCell;
    std::size_t m_lastCellCount = 0;
    Seconds m_lastAt{};
};

class Reader;

class PrintedTables {
public:
    PrintedTable& open(const Reader& reader, Series series);
    PrintedTable* openedBy(const Reader& reader); // the last table, if it is this reader's
    std::vector<PrintedTable>& all() { return m_tables; }

private:
    std::vector<PrintedTable> m_tables;
    const Reader* m_owner = nullptr;
};

class Reader {
public:
    virtual ~Reader() = default;
    virtual void read(const Line& line,
                      PrintedTables& tables) = 0; // throws Error for a figure that is ambiguous
};

// Of the latency of a ping-pong or of one operation, and of a stream one way or both.
Definition latencyDefinition(bool pingPong);
Definition bandwidthDefinition(bool twoWay);

// A series of one of our tests, or of a tool's own.
Series reportedSeries(std::string tool, std::string test, Definition definition);

// For a table whose title was left out, which leaves open how its figures are defined.
Series untitledSeries(std::string tool, bool latency);

// perftest's text and its JSON have the same titles and settings.
Series perftestSeries(std::string_view title, bool latency);
void notePerftestSetting(std::map<std::string, std::string>& settings, std::string_view key,
                         std::string_view value);

std::unique_ptr<Reader> makeOsuReader();
std::unique_ptr<Reader> makePerftestReader();
std::unique_ptr<Reader> makePerftestJsonReader();
std::unique_ptr<Reader> makeImbReader();
std::unique_ptr<Reader> makeQperfReader();
std::unique_ptr<Reader> makeNetpipeReader();
std::unique_ptr<Reader> makeUcxReader();

struct ReaderSpec {
    std::string_view tool;
    std::unique_ptr<Reader> (*make)();
};

std::span<const ReaderSpec> readerTable();

} // namespace rdmascope
