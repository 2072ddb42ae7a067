// The Table tab. Its selected row is the selected series and size.
#pragma once

#include "app/gui/results/pointsmodel.h"
#include "app/gui/state/viewpage.h"

class QTableView;

namespace rdmascope {

class TablePage : public ViewPage {
public:
    explicit TablePage(ViewState& view);

protected:
    void refresh() override;
    void hideEvent(QHideEvent* event) override;

private:
    void fitColumns();
    void followSelection();

    PointsModel* m_model;
    QTableView* m_table;
    bool m_following = false;
};

} // namespace rdmascope
