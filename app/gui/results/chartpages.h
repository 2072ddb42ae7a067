// The Curves, Distribution and Timeline tabs.
#pragma once

#include "app/gui/charts/chartpane.h"
#include "app/gui/state/viewpage.h"

class QComboBox;
class QLabel;

namespace rdmascope {

class ChartPage : public ViewPage {
    Q_OBJECT
public:
    enum class Kind { Curves, Distribution, Timeline };

    ChartPage(ViewState& view, Kind kind);

    void showMessageRate(bool shown);
    QComboBox* axisPicker() const { return m_axisPicker; } // of the curves, for the caller to place
    bool showsOneSize() const;

signals:
    void axisChanged();

protected:
    void refresh() override;

private:
    // What is drawn, and against what.
    struct AxisChoice {
        enum class Axis { Size, Settings, Distribution, Time };

        QString title;
        Axis axis = Axis::Size;
        std::vector<std::string> settings;

        bool operator==(const AxisChoice&) const = default;
    };

    std::vector<AxisChoice> choices() const; // the one that suits the run comes first
    void listAxes();
    void tellStory();
    std::vector<Plot> makePlots() const;
    std::optional<double> restingX(const std::vector<Plot>& plots) const;

    Kind m_kind;
    ChartPane* m_pane;
    QComboBox* m_axisPicker;
    QLabel* m_story;
    std::vector<AxisChoice> m_choices;
    AxisChoice m_shown;
    std::optional<AxisChoice> m_chosen; // by the user
    bool m_messageRate = false;
    std::optional<double> m_pickedX;                  // where it is not a size, which the view state keeps
    std::pair<RunId, std::optional<Bytes>> m_subject; // what the zoom and that pick belong to
};

} // namespace rdmascope
