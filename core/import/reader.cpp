#include "core/import/reader.h"

#include "core/base/text.h"
#include "core/import/open.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

bool looksNumeric(std::string_view word) {
    return word.find_first_of("0123456789") == 0 &&
           word.find_first_not_of("0123456789.,e+-") == std::string_view::npos &&
           std::ranges::count(word, '.') < 2;
}

bool isCell(std::string_view word) {
    return looksNumeric(word) || word == "pass" || word == "fail" || word.ends_with("nan") || word == "inf";
}

std::size_t decimalsOf(std::string_view cell) {
    return contains(cell, ".") ? cell.size() - cell.find('.') - 1 : 0;
}

PassFigures intervalOf(const Point& point, Seconds at) {
    const auto mean = point.latency(Statistic::Mean).value_or(Nanoseconds{});
    return {.at = at,
            .samples = point.samples,
            .median = point.latency(Statistic::Median).value_or(Nanoseconds{}),
            .mean = mean,
            .rate = point.rate().value_or(Rate{})};
}

} // namespace

std::optional<std::size_t> Columns::indexOf(std::string_view nameStart) const {
    const auto found =
        std::ranges::find_if(names, [&](const std::string& name) { return name.starts_with(nameStart); });
    return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

std::optional<Row> Row::of(const Line& line, const Columns& columns, std::size_t least) {
    const bool prefixed = line.words.size() >= columns.prefixWords + least;
    const auto first = line.words.begin() + static_cast<std::ptrdiff_t>(prefixed ? columns.prefixWords : 0);
    Row row;
    row.m_columns = &columns;
    row.m_lineNumber = line.number;
    row.m_cells.assign(first, std::find_if_not(first, line.words.end(), isCell));
    if (row.size() < std::max<std::size_t>(least, 1) || !looksNumeric(row.cell(0))) return std::nullopt;
    return row;
}

std::optional<double> Row::value(std::string_view nameStart) const {
    const auto index = m_columns->indexOf(nameStart);
    if (!index || *index >= size()) return std::nullopt;
    auto text = cell(*index);
    if (const auto comma = text.find(','); comma != std::string::npos) {
        const bool grouped = contains(text.substr(comma), ".") || std::ranges::count(text, ',') > 1;
        if (contains(text.substr(0, comma), ".") || (!grouped && text.size() - comma == 4))
            throw Error(
                FailureKind::Usage,
                fmt::format("Line {}: \"{}\" can be read in two ways.", m_lineNumber, text),
                "Use the tool's own output, or write numbers with a decimal point and no separators.");
        if (grouped)
            std::erase(text, ',');
        else
            text[comma] = '.';
    }
    return parseReal(text);
}

std::optional<std::uint64_t> Row::count(std::string_view nameStart) const {
    const auto index = m_columns->indexOf(nameStart);
    return index && *index < size() ? wholeNumber(cell(*index)) : std::nullopt;
}

void Row::copyTime(std::string_view nameStart, Statistic statistic, Point& point) const {
    if (const auto microseconds = value(nameStart))
        point.reported->latency[statistic] = Nanoseconds(*microseconds * 1e3);
}

Point reportedPoint(std::optional<std::uint64_t> size) {
    return {.bytes = {size.value_or(0)}, .reported = ReportedFigures{.sizeKnown = size.has_value()}};
}

void PrintedTable::add(Point point, Seconds at) {
    ++rows;
    interruption.clear(); // whatever it was, the tool went on
    complaint.clear();
    auto& points = series.points;
    const auto [place, isNew] = m_placeOfSize.try_emplace(point.bytes, points.size());
    if (isNew) {
        points.push_back(std::move(point));
    } else {
        auto& earlier = points[place->second];
        if (earlier.passes.empty()) earlier.passes.push_back(intervalOf(earlier, m_lastAt));
        earlier.passes.push_back(intervalOf(point, at));
        point.passes = std::move(earlier.passes);
        earlier = std::move(point);
    }
    m_lastAt = at;
}

bool PrintedTable::cutWithin(const Line& line, const Row& row) {
    const auto& last = row.cell(row.size() - 1);
    if (line.unterminated && (row.size() < m_lastCellCount || decimalsOf(last) < decimalsOf(m_lastCell)))
        return awaitsClosing = true;
    m_lastCell = last;
    m_lastCellCount = row.size();
    return false;
}

PrintedTable& PrintedTables::open(const Reader& reader, Series series) {
    if (m_tables.size() == mostImportedTables)
        throw Error(
            FailureKind::Usage,
            fmt::format("It holds more than the limit of {} tables.", formatCount(mostImportedTables)),
            "Open a part of it.");
    m_owner = &reader;
    auto& table = m_tables.emplace_back();
    table.series = std::move(series);
    return table;
}

PrintedTable* PrintedTables::openedBy(const Reader& reader) {
    return m_owner == &reader ? &m_tables.back() : nullptr;
}

Definition latencyDefinition(bool pingPong) {
    return pingPong ? Definition::HalfRoundTrip : Definition::WholeOperation;
}

Definition bandwidthDefinition(bool twoWay) {
    return twoWay ? Definition::BothWays : Definition::OneWay;
}

Series reportedSeries(std::string tool, std::string test, Definition definition) {
    return {.step = {.test = std::move(test), .definition = definition}, .tool = std::move(tool)};
}

Series untitledSeries(std::string tool, bool latency) {
    auto test = lowerCase(tool) + (latency ? ".lat" : ".bw");
    auto series = reportedSeries(std::move(tool), std::move(test),
                                 latency ? Definition::HalfRoundTrip : Definition::OneWay);
    series.toolSettings["definition"] = "not stated";
    return series;
}

std::span<const ReaderSpec> readerTable() {
    static constexpr auto readers = std::to_array<ReaderSpec>({
        {"OSU", makeOsuReader},
        {"perftest", makePerftestReader},
        {"perftest JSON", makePerftestJsonReader},
        {"IMB", makeImbReader},
        {"qperf", makeQperfReader},
        {"NetPIPE", makeNetpipeReader},
        {"ucx_perftest", makeUcxReader},
    });
    return readers;
}

} // namespace rdmascope
