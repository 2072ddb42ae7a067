// The pages of a comparison for one test: curves, distributions, the table of ratios, and each side's path.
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

// A comparison with all that it refers to.
struct Compared {
    std::vector<std::shared_ptr<const Run>> runs;
    std::map<const Run*, std::vector<Finding>> findings;
    std::vector<int> colours; // by side
    Comparison comparison;
};

class ComparePages : public QTabWidget {
    Q_OBJECT
public:
    explicit ComparePages(QWidget* parent = nullptr);

    void setPairings(std::shared_ptr<const Compared> compared, std::vector<std::size_t> pairings,
                     RateUnit unit);

private:
    std::vector<std::vector<SeriesId>> shownSeries() const;
    void showPage();
    void showCurves();
    void showDistributions();
    void showRatios();
    void showPaths();

    std::shared_ptr<const Compared> m_compared;
    std::vector<std::size_t> m_pairings;
    RateUnit m_unit = RateUnit::Bits;
    ChartPane* m_curves;
    ChartPane* m_distributions;
    BlockTable* m_ratios;
    QScrollArea* m_paths;
    QCheckBox* m_sideBySide;
    QComboBox* m_size;
};

} // namespace rdmascope
