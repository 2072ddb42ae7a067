#include "app/gui/charts/chartoptions.h"

#include "app/gui/theme/tables.h"

#include <QStringList>

#include <algorithm>

namespace rdmascope {
namespace {

std::size_t countRepeats(const Plot& plot, const Curve& curve) {
    return curve.subject.isEmpty() ? 1 : std::ranges::count(plot.curves, curve.subject, &Curve::subject);
}

Curve mergedRepeats(const Plot& plot, const Curve& first) {
    std::map<double, std::vector<double>> values;
    for (const auto& curve : plot.curves)
        if (curve.subject == first.subject)
            for (const auto& sample : curve.samples) values[sample.x].push_back(sample.y);
    Curve merged{.label = first.subject + QString(" · median of %1").arg(countRepeats(plot, first)),
                 .colour = first.colour,
                 .id = first.id};
    for (auto& [x, ys] : values) {
        std::ranges::sort(ys);
        const double median = (ys[ys.size() / 2] + ys[(ys.size() - 1) / 2]) / 2;
        merged.samples.push_back({.x = x,
                                  .y = median,
                                  .band = Range{ys.front(), ys.back()},
                                  .note = "to " + formatQuantity(plot.y.quantity, ys.back())});
    }
    return merged;
}

void mergeRepeats(Plot& plot) {
    std::vector<Curve> curves;
    std::set<QString> merged;
    for (const auto& curve : plot.curves) {
        if (countRepeats(plot, curve) == 1)
            curves.push_back(curve);
        else if (merged.insert(curve.subject).second)
            curves.push_back(mergedRepeats(plot, curve));
    }
    plot.curves = std::move(curves);
    plot.subtitle = "band spans the repeats";
}

struct DataUnit {
    const char* name;
    double factor = 1;
};

DataUnit dataUnitOf(Quantity quantity) {
    switch (quantity) {
    case Quantity::Size:
        return {"B"};
    case Quantity::Time:
        return {"ns"};
    case Quantity::BitRate:
        return {"Gb/s", 8e-9};
    case Quantity::ByteRate:
        return {"GB/s", 1e-9};
    case Quantity::PerSecond:
        return {"1/s"};
    case Quantity::Elapsed:
        return {"s"};
    case Quantity::Date:
    case Quantity::Clock:
        return {"UTC"};
    case Quantity::Number:
    case Quantity::Named:
        return {"value"};
    case Quantity::Share:
    case Quantity::Percentile:
        return {"%", 100};
    case Quantity::Ratio:
        break;
    }
    return {"ratio"};
}

QString dataCell(const Axis& axis, double value) {
    const auto quantity = axis.quantity;
    if (quantity == Quantity::Named) return pastableCell(formatValue(axis, value));
    if (quantity == Quantity::Clock) return formatUtc(value, "yyyy-MM-dd HH:mm:ss.zzz");
    if (quantity == Quantity::Date) return formatUtc(value, "yyyy-MM-dd HH:mm:ss");
    return QString::number(value * dataUnitOf(quantity).factor, 'g', 10);
}

QString tableOfCells(const Plot& plot) {
    auto text = QStringList{plot.x.title, plot.y.title, pastableCell(plot.title)}.join('\t') + '\n';
    for (const auto& [x, y, heat, label] : plot.cells)
        text +=
            QStringList{dataCell(plot.x, (x.low + x.high) / 2), dataCell(plot.y, (y.low + y.high) / 2), label}
                .join('\t') +
            '\n';
    return text;
}

QString tableOf(const Plot& plot) {
    if (plot.curves.empty()) return tableOfCells(plot);
    const auto heading = [](const QString& name, const Axis& axis) {
        return pastableCell(name + " (" + dataUnitOf(axis.quantity).name + ")");
    };
    QStringList headings{heading(plot.x.title, plot.x)};
    std::map<double, QStringList> rows;
    for (const auto& curve : plot.curves) {
        if (curve.samples.empty()) continue;
        for (const auto& sample : curve.samples) {
            auto& row = rows.try_emplace(sample.x, dataCell(plot.x, sample.x)).first->second;
            row.resize(headings.size());
            row << dataCell(plot.y, sample.y);
        }
        headings << heading(plot.title + " · " + curve.label, plot.y);
    }
    auto text = headings.join('\t') + '\n';
    for (const auto& [x, row] : rows) text += row.join('\t') + '\n';
    return text;
}

} // namespace

std::vector<Plot> ChartOptions::appliedTo(std::vector<Plot> plots) const {
    if (std::ranges::count(plots, onlyPlot, &Plot::title) != 0)
        std::erase_if(plots, [&](const Plot& plot) { return plot.title != onlyPlot; });
    for (auto& plot : plots) {
        if (logarithmicX && canChangeScale(plot.x)) plot.x.logarithmic = *logarithmicX;
        if (logarithmicY.contains(plot.title)) plot.y.logarithmic = logarithmicY.at(plot.title);
        if (mergesRepeats && hasRepeats(plot)) mergeRepeats(plot);
        for (auto& curve : plot.curves) {
            if (!hiddenCurves.contains(curve.label)) continue;
            curve.hidden = true;
            curve.samples.clear();
            plot.emptyText = "Every curve is hidden.";
        }
    }
    return plots;
}

bool canChangeScale(const Axis& axis) {
    return axis.quantity != Quantity::Percentile && axis.quantity != Quantity::Elapsed &&
           axis.quantity != Quantity::Date && axis.quantity != Quantity::Clock &&
           axis.quantity != Quantity::Named;
}

bool hasRepeats(const Plot& plot) {
    return std::ranges::any_of(plot.curves,
                               [&](const Curve& curve) { return countRepeats(plot, curve) > 1; });
}

QString dataOf(const std::vector<Plot>& plots) {
    QStringList tables;
    for (const auto& plot : plots)
        if (!plot.empty()) tables << tableOf(plot);
    return tables.join('\n');
}

} // namespace rdmascope
