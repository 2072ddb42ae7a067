// The Curves, Distribution and Timeline tabs.
#pragma once

#include "app/gui/charts/chartpane.h"
#include "app/gui/state/viewpage.h"

namespace rdmascope {

class ChartPage : public ViewPage {
public:
    enum class Kind { Curves, Distribution, Timeline };

    ChartPage(ViewState& view, Kind kind);

    void showMessageRate(bool shown);

protected:
    void refresh() override;

private:
    std::vector<Plot> makePlots() const;
    std::optional<double> restingX(const std::vector<Plot>& plots) const;

    Kind m_kind;
    ChartPane* m_pane;
    bool m_messageRate = false;
    std::optional<double> m_pickedX;                  // where it is not a size, which the view state keeps
    std::pair<RunId, std::optional<Bytes>> m_subject; // what the zoom and that pick belong to
};

} // namespace rdmascope
