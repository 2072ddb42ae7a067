// The answer, above the tabs: the current run's summary, or that of the comparison or trend that is shown.
#pragma once

#include "app/gui/state/viewpage.h"
#include "app/gui/theme/headlinelabel.h"

namespace rdmascope {

class ResultTabs;

class HeadlineBar : public ViewPage {
public:
    HeadlineBar(ViewState& view, const ResultTabs& tabs);

protected:
    void refresh() override;

private:
    const ResultTabs& m_tabs;
    HeadlineLabel* m_label;
};

} // namespace rdmascope
