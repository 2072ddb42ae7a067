// The Compare tab: the shown runs that have ended, in the Compare view. A lone run is held against its
// baseline.
#pragma once

#include "app/gui/state/viewpage.h"
#include "app/gui/state/workbench.h"

namespace rdmascope {

class CompareView;

class ComparePage : public ViewPage {
public:
    explicit ComparePage(Workbench& bench);

    CompareView& compareView() { return *m_compare; }

protected:
    void refresh() override;

private:
    CompareView* m_compare;
    RateUnit m_unit = RateUnit::Bits;
};

} // namespace rdmascope
