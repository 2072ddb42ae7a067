// The pickers, for all nodes at once or for one.
#pragma once

#include "app/gui/plan/picker.h"
#include "app/gui/state/workbench.h"

class QFormLayout;
class QMenu;

namespace rdmascope {

class PathForm : public QWidget {
    Q_OBJECT
public:
    PathForm(Workbench& bench, QWidget* mainSettings); // which go below the choice of tests

private:
    void refill();
    void listScopes();
    void listTests(QMenu& menu);

    Workbench& m_bench;
    QFormLayout* m_form;
    QComboBox* m_scope;
    int m_pairsRow = 0; // shown with more than two nodes
    std::vector<Picker*> m_pickers;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
