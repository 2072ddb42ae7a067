#include "app/gui/charts/readout.h"

#include "app/gui/charts/renderer.h"
#include "app/gui/theme/plaintext.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace rdmascope {
namespace {

constexpr int labelWidth = Readout::fullWidth - 20; // inside the margins and a scroll bar
constexpr auto labelSeparator = " · ";

bool labelsFit(const Plot& plot) {
    const QFontMetrics metrics(drawingFont(11));
    return std::ranges::all_of(plot.curves, [&](const Curve& curve) {
        return metrics.horizontalAdvance(curve.label) <= labelWidth;
    });
}

// The parts that every curve's label has, and that therefore tell none from another.
QStringList sharedLabelParts(const Plot& plot) {
    auto shared = plot.curves.front().label.split(labelSeparator);
    for (const auto& curve : plot.curves)
        shared.removeIf(
            [own = curve.label.split(labelSeparator)](const QString& part) { return !own.contains(part); });
    return shared;
}

QString labelWithout(const QString& label, const QStringList& shared) {
    auto parts = label.split(labelSeparator);
    parts.removeIf([&](const QString& part) { return shared.contains(part); });
    return parts.isEmpty() ? label : parts.join(labelSeparator);
}

} // namespace

void Readout::setValues(const std::vector<Plot>& plots, std::optional<double> x) {
    std::size_t curves = 0;
    for (const auto& plot : plots) curves += plot.curves.size();
    m_compact = curves > 8;
    m_entries.clear();
    for (const auto& plot : plots) {
        if (plot.curves.empty()) continue;
        if (plot.empty() && std::ranges::none_of(plot.curves, &Curve::hidden)) continue;
        m_entries.push_back({.label = plot.title, .value = x ? "at " + formatValue(plot.x, *x) : QString()});
        const auto leftOut = !m_compact && labelsFit(plot) ? QStringList() : sharedLabelParts(plot);
        for (const auto& curve : plot.curves) {
            const auto* sample = x ? sampleAt(curve, plot.x, *x) : nullptr;
            QString value = sample ? formatQuantity(plot.y.quantity, sample->y) : "–";
            if (curve.hidden) value = "hidden";
            if (sample && sample->fewSamples && m_compact)
                value += " *"; // where there is no room for the note
            m_entries.push_back({.curve = Curve{.colour = curve.colour,
                                                .style = curve.style,
                                                .emphasised = curve.emphasised,
                                                .id = curve.id,
                                                .hidden = curve.hidden,
                                                .joined = curve.joined},
                                 .label = curve.label,
                                 .shownLabel = labelWithout(curve.label, leftOut),
                                 .value = value,
                                 .note = sample ? sample->note : QString()});
        }
    }
    placeEntries();
    setAccessibleDescription(text());
    update();
}

void Readout::placeEntries() {
    const QFontMetrics metrics(drawingFont(11));
    int top = -4;
    for (auto& entry : m_entries) {
        int height = entry.curve ? 18 : 24;
        if (!entry.curve)
            top += 6;
        else if (!m_compact)
            height +=
                metrics.boundingRect(0, 0, labelWidth, 0, Qt::TextWordWrap, entry.shownLabel).height() + 5;
        entry.box = QRect(0, std::exchange(top, top + height), QWIDGETSIZE_MAX, height);
    }
    setMinimumHeight(top + 4);
}

QString Readout::text() const {
    QStringList lines;
    for (const auto& entry : m_entries)
        lines << (entry.label + " " + entry.value + " " + entry.note).trimmed();
    return lines.join('\n');
}

const Readout::Entry* Readout::entryAt(const QPoint& point) const {
    const auto found =
        std::ranges::find_if(m_entries, [&](const Entry& entry) { return entry.box.contains(point); });
    return found == m_entries.end() || !found->curve ? nullptr : &*found;
}

void Readout::paintEntry(QPainter& painter, const Entry& entry) const {
    const auto& theme = colours();
    const QRect box(2, entry.box.top(), width() - 6, entry.box.height());
    const auto write = [&](const QRect& line, const QString& words, const QFont& font, const QColor& colour,
                           Qt::Alignment side) {
        const QFontMetrics metrics(font);
        const auto shown = metrics.elidedText(words, Qt::ElideMiddle, line.width());
        painter.setFont(font);
        painter.setPen(colour);
        painter.drawText(line, static_cast<int>(side | Qt::AlignVCenter), shown);
        return metrics.horizontalAdvance(shown) + 8;
    };
    auto line = box.adjusted(4, 0, -4, 0);
    if (!entry.curve) {
        painter.setOpacity(1);
        const int taken = write(line, entry.value, drawingFont(12, true), theme.text, Qt::AlignRight);
        write(line.adjusted(0, 0, -taken, 0), entry.label, drawingFont(12), theme.muted, Qt::AlignLeft);
        return;
    }
    painter.setOpacity(entry.curve->hidden ? 0.45 : 1);
    if (entry.curve->emphasised) painter.fillRect(box, theme.tint(theme.accent, 0.1));
    line.setHeight(18);
    paintSwatch(painter, QPointF(line.left(), line.top() + 9), *entry.curve, theme);
    const auto first = line.adjusted(static_cast<int>(swatchWidth) + 6, 0, 0, 0);
    const int taken = write(first, entry.value, drawingFont(m_compact ? 11 : 13, true), theme.text,
                            m_compact ? Qt::AlignRight : Qt::AlignLeft);
    if (m_compact) {
        write(first.adjusted(0, 0, -taken, 0), entry.shownLabel, drawingFont(11), theme.muted, Qt::AlignLeft);
        return;
    }
    write(first.adjusted(taken, 0, 0, 0), entry.note, drawingFont(11), theme.muted, Qt::AlignRight);
    painter.drawText(QRect(line.left(), line.top() + 18, labelWidth, box.height() - 18), Qt::TextWordWrap,
                     entry.shownLabel);
}

void Readout::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    painter.fillRect(rect(), colours().canvas);
    for (const auto& entry : m_entries)
        if (entry.box.intersects(event->rect())) paintEntry(painter, entry);
}

bool Readout::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const auto* entry = entryAt(help->pos());
    QToolTip::showText(help->globalPos(),
                       entry ? plainToolTip(entry->label + "\n" + entry->value + "  " + entry->note +
                                            "\nClick its line to hide or show it.")
                             : QString(),
                       this);
    return true;
}

void Readout::mousePressEvent(QMouseEvent* event) {
    const auto* entry = entryAt(event->pos());
    if (!entry || event->button() != Qt::LeftButton) return;
    if (entry->curve->hidden || event->position().x() < swatchWidth + 10)
        emit toggled(QString(entry->label)); // a copy, since the entries are then made again
    else
        emit picked(entry->curve->id);
}

} // namespace rdmascope
