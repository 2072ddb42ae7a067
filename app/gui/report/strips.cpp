#include "app/gui/report/strips.h"

#include "app/gui/compare/blocktable.h"
#include "app/gui/report/formats.h"
#include "app/gui/theme/plaintext.h"

#include <QFontDatabase>
#include <QPainter>
#include <QTextLayout>

#include <numeric>

namespace rdmascope {
namespace {

constexpr double cellPadding = 6;
constexpr std::size_t mostLinesKeptTogether = 12;

struct TextStyle {
    QFont font;
    QColor colour = lightColours().text;

    double lineHeight() const { return std::round(font.pixelSize() * 1.4); }
    double widthOf(const QString& text) const { return QFontMetricsF(font).horizontalAdvance(text); }

    void draw(QPainter& painter, double left, double top, const QString& text) const {
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(QPointF(left, top + font.pixelSize() * 1.05), text);
    }

    QStringList wrapped(const QString& text, double width) const {
        if (widthOf(text) <= width) return {text};
        QTextLayout layout(text, font);
        QTextOption option;
        option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
        option.setUseDesignMetrics(true);
        layout.setTextOption(option);
        QStringList lines;
        layout.beginLayout();
        for (auto line = layout.createLine(); line.isValid(); line = layout.createLine()) {
            line.setLineWidth(width);
            lines << text.mid(line.textStart(), line.textLength());
        }
        layout.endLayout();
        return lines;
    }
};

QString oneLine(const std::string& text) {
    return qt(text).simplified();
}

TextStyle cellStyle(block::Mark mark, bool header) {
    return {reportFont(10, header || mark >= block::Mark::Good), colourOf(mark, lightColours())};
}

// Narrow columns get what they need, and the wide ones share the rest.
std::vector<double> columnWidths(const block::Table& table, double width) {
    std::vector<double> widths;
    for (std::size_t column = 0; column < table.header.size(); ++column) {
        double widest = cellStyle({}, true).widthOf(oneLine(table.header[column]));
        for (const auto& row : table.rows)
            widest = std::max(widest, cellStyle(row[column].mark, false).widthOf(oneLine(row[column].text)));
        widths.push_back(widest + 2 * cellPadding + 1);
    }
    const auto total = [&](double cap) {
        return std::accumulate(widths.begin(), widths.end(), 0.0,
                               [&](double sum, double each) { return sum + std::min(each, cap); });
    };
    double cap = width;
    while (total(cap) > width && cap > 1) cap -= 1;
    const double stretch = width / total(cap);
    for (auto& each : widths) each = std::min(each, cap) * stretch;
    return widths;
}

class Cutter {
public:
    Cutter(const Report& report, double width, double mostHeight)
        : m_report(report), m_width(width), m_mostHeight(mostHeight) {
        addText(oneLine(report.title), {reportFont(22, true)});
        addText(oneLine(report.byline), {reportFont(10), lightColours().muted});
        addGap(10);
    }

    void operator()(const block::Heading& heading) {
        addGap(heading.minor ? 8 : 14);
        const auto first = strips.size();
        addText(oneLine(heading.text), {reportFont(heading.minor ? 11 : 15, true)});
        if (!heading.minor)
            strips.push_back({9, [width = m_width](QPainter& painter) {
                                  painter.fillRect(QRectF(0, 2, width, 0.75), lightColours().border);
                              }});
        keepFrom(first, true);
    }

    void operator()(const block::Paragraph& paragraph) {
        addText(oneLine(paragraph.text), {reportFont(paragraph.mark == block::Mark::Muted ? 10 : 11),
                                          colourOf(paragraph.mark, lightColours())});
        strips.back().keepWithNext = paragraph.text.ends_with(':');
        addGap(4);
    }

    void operator()(const block::Callout& callout) {
        const auto first = strips.size();
        addGap(7);
        for (const auto* lines : {&callout.lead, &callout.lines})
            for (const auto& line : *lines) {
                addText(oneLine(line), {reportFont(lines == &callout.lead ? 12 : 11, lines == &callout.lead)},
                        14);
                addGap(3);
            }
        addGap(4);
        const auto bar = callout.mark == block::Mark::Plain ? lightColours().accent
                                                            : colourOf(callout.mark, lightColours());
        shadeFrom(first, lightColours().tint(bar, 0.07), bar);
    }

    void operator()(const block::Code& code) {
        TextStyle style{QFontDatabase::systemFont(QFontDatabase::FixedFont)};
        style.font.setStyleHint(QFont::Monospace);
        style.font.setPixelSize(9);
        style.font.setHintingPreference(QFont::PreferNoHinting);
        const auto first = strips.size();
        addGap(5);
        for (const auto& line : qt(code.text).replace('\t', ' ').split('\n')) addText(line, style, 8);
        addGap(5);
        shadeFrom(first, shade(), shade());
    }

    void operator()(const block::Table& table) {
        const auto widths = columnWidths(table, m_width);
        std::vector<block::Cell> names;
        names.reserve(table.header.size());
        for (const auto& name : table.header) names.push_back({name});
        const auto header = std::make_shared<const Strip>(rowStrip(names, widths, table.textColumns, 0));
        strips.push_back(*header);
        // A table of one sweep stays on one page.
        constexpr std::size_t mostRowsKeptTogether = 24;
        for (std::size_t row = 0; row < table.rows.size(); ++row) {
            auto& strip = strips.emplace_back(rowStrip(table.rows[row], widths, table.textColumns, row + 1));
            strip.header = header;
            strip.keepWithNext =
                row + 1 < table.rows.size() && (table.rows.size() <= mostRowsKeptTogether || row < 2);
        }
        addGap(10);
    }

    void operator()(const block::Figure& figure) {
        auto picture = pictureOf(m_report, figure);
        if (picture.size.isEmpty()) return;
        const double scale =
            std::min({1.0, m_width / picture.size.width(), m_mostHeight * 0.8 / picture.size.height()});
        const double left = (m_width - picture.size.width() * scale) / 2;
        strips.push_back({picture.size.height() * scale,
                          [paint = std::move(picture.paint), scale, left](QPainter& painter) {
                              painter.translate(left, 0);
                              painter.scale(scale, scale);
                              paint(painter);
                          },
                          !figure.caption.empty()});
        if (!figure.caption.empty()) addText(oneLine(figure.caption), {reportFont(10), lightColours().muted});
        addGap(10);
    }

    std::vector<Strip> strips;

private:
    static QColor shade() { return lightColours().tint(lightColours().text, 0.045); }

    void addGap(double height) {
        strips.push_back({height, nullptr, !strips.empty() && strips.back().keepWithNext});
    }

    void addText(const QString& text, const TextStyle& style, double indent = 0) {
        for (const auto& line : style.wrapped(text, m_width - 2 * indent))
            strips.push_back(
                {style.lineHeight(), [=](QPainter& painter) { style.draw(painter, indent, 0, line); }});
    }

    void keepFrom(std::size_t first, bool withNextBlock) {
        const auto end = std::min(strips.size() - (withNextBlock ? 0 : 1), first + mostLinesKeptTogether);
        for (auto index = first; index < end; ++index) strips[index].keepWithNext = true;
    }

    void shadeFrom(std::size_t first, const QColor& fill, const QColor& bar) {
        for (auto index = first; index < strips.size(); ++index) {
            auto& strip = strips[index];
            // Each overlaps the next, or viewers would show seams between them.
            strip.paint = [text = strip.paint, area = QRectF(0, 0, m_width, strip.height + 1), fill,
                           bar](QPainter& painter) {
                painter.fillRect(area, fill);
                painter.fillRect(QRectF(0, 0, 3, area.height()), bar);
                if (text) text(painter);
            };
        }
        keepFrom(first, false);
        addGap(9);
    }

    // Row 0 is the header.
    Strip rowStrip(const std::vector<block::Cell>& cells, const std::vector<double>& widths,
                   std::size_t textColumns, std::size_t row) const {
        constexpr qsizetype mostLines = 30;
        std::vector<std::tuple<TextStyle, QPointF, QString>> texts;
        double left = 0;
        double height = 0;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const auto style = cellStyle(cells[column].mark, row == 0);
            auto lines =
                style.wrapped(oneLine(cells[column].text), std::max(widths[column] - 2 * cellPadding, 1.0));
            if (lines.size() > mostLines) lines = lines.first(mostLines - 1) << "…";
            double top = 1.5;
            for (const auto& line : lines) {
                const double x = column < textColumns
                                     ? cellPadding
                                     : widths[column] - cellPadding - style.widthOf(line.trimmed());
                texts.emplace_back(style, QPointF(left + x, top), line);
                top += style.lineHeight();
            }
            height = std::max(height, top + (row == 0 ? 3 : 1));
            left += widths[column];
        }
        return {height,
                [texts = std::move(texts), area = QRectF(0, 0, m_width, height), row](QPainter& painter) {
                    if (row == 0)
                        painter.fillRect(area.adjusted(0, area.height() - 1, 0, -0.25), lightColours().muted);
                    if (row != 0 && row % 2 == 0) painter.fillRect(area, shade());
                    for (const auto& [style, place, text] : texts)
                        style.draw(painter, place.x(), place.y(), text);
                },
                row == 0};
    }

    const Report& m_report;
    double m_width;
    double m_mostHeight;
};

} // namespace

QFont reportFont(int pixels, bool bold) {
    auto font = drawingFont(pixels, bold);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

std::vector<Strip> stripsOf(const Report& report, double width, double mostHeight) {
    Cutter cutter(report, width, mostHeight);
    for (const auto& any : report.blocks) std::visit(cutter, any);
    return std::move(cutter.strips);
}

} // namespace rdmascope
