// The current run in two lines: its leading figures, and how they stand.
#pragma once

#include "app/gui/state/viewpage.h"

class QLabel;

namespace rdmascope {

class HeadlineBar : public ViewPage {
public:
    explicit HeadlineBar(ViewState& view);

protected:
    void refresh() override;

private:
    QLabel* m_figures;
    QLabel* m_verdict;
};

} // namespace rdmascope
