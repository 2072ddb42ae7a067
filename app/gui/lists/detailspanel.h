// How the selected series was measured: asked and observed, the commands, each automatic choice with its
// reason, and what the device or library granted.
#pragma once

#include "app/gui/state/viewpage.h"

class QGridLayout;

namespace rdmascope {

class DetailsPanel : public ViewPage {
public:
    struct Line {
        std::string name;
        std::string text;
        bool command = false; // it gets a Copy button
        bool operator==(const Line&) const = default;
    };

    explicit DetailsPanel(ViewState& view);

protected:
    void refresh() override;

private:
    QGridLayout* m_grid;
    std::vector<Line> m_lines;
};

} // namespace rdmascope
