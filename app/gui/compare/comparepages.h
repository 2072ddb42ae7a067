// The pages of a comparison for one test: curves, distributions, ratios as a matrix and as a table, and each
// side's path.
#pragma once

#include "core/analysis/findings.h"
#include "core/compare/comparison.h"

#include <QTabWidget>

class QCheckBox;
class QComboBox;
class QScrollArea;

namespace rdmascope {

class BlockTable;
class ChartPane;
class HeatMapView;

// A comparison with all that it refers to.
struct Compared {
    std::vector<std::shared_ptr<const Run>> runs;
    std::map<const Run*, std::vector<Finding>> findings;
    Comparison comparison;
    std::vector<Matrix> ratioMatrices; // where two runs of many pairs are compared
};

class ComparePages : public QTabWidget {
    Q_OBJECT
public:
    explicit ComparePages(QWidget* parent = nullptr);

    void setPairings(std::shared_ptr<const Compared> compared, std::vector<std::size_t> pairings,
                     RateUnit unit);

    // The size of the largest change, and for many pairs the matrix.
    void openAtLargestChange();

signals:
    void pairPicked(std::size_t pairing);

private:
    std::vector<std::vector<SeriesId>> shownSeries() const;
    void listMatrices();
    void showPage();
    void showCurves();
    void showDistributions();
    void showMatrix();
    void showRatios();
    void showPaths();

    std::shared_ptr<const Compared> m_compared;
    std::vector<std::size_t> m_pairings;
    RateUnit m_unit = RateUnit::Bits;
    ChartPane* m_curves;
    ChartPane* m_distributions;
    HeatMapView* m_matrix;
    BlockTable* m_ratios;
    QScrollArea* m_paths;
    QCheckBox* m_sideBySide;
    QComboBox* m_size;
    QComboBox* m_matrixTest;
};

} // namespace rdmascope
