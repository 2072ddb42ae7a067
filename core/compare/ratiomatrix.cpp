#include "core/compare/ratiomatrix.h"

#include "core/analysis/figures.h"

#include <algorithm>

namespace rdmascope {

std::vector<Matrix> ratioMatricesOf(const Comparison& comparison, std::size_t side) {
    std::map<SeriesId, const Pairing*> pairings;
    for (const auto& pairing : comparison.pairings) {
        const auto &before = comparison.baselineOf(pairing).step, &after = comparison.seriesOf(pairing).step;
        if (pairing.side == side && before.from() == after.from() && before.to() == after.to())
            pairings[pairing.series] = &pairing;
    }
    const auto& run = *comparison.sides[side].run;
    auto matrices = matricesOf(run);
    for (auto& matrix : matrices) {
        matrix.holdsRatios = true;
        std::erase_if(matrix.cells, [&](const MatrixCell& cell) { return !pairings.contains(cell.series); });
        for (auto& cell : matrix.cells) {
            const auto& points = pairings.at(cell.series)->ratio.points;
            const auto point =
                std::ranges::find(points, judgedSize(run.series[cell.series]), &PointRatio::bytes);
            cell = {.from = cell.from, .to = cell.to, .series = cell.series, .valueSeries = cell.series};
            if (point == points.end()) continue;
            cell.value = point->ratio;
            cell.slow = point->ratio && point->verdict == Verdict::Worse;
            cell.fewSamples = point->hasFewSamples();
        }
    }
    std::erase_if(matrices, [](const Matrix& matrix) { return matrix.cells.size() <= 2; });
    return matrices;
}

} // namespace rdmascope
