// What the run varies: each value gets a series of its own, interleaved with the others.
#pragma once

#include "app/gui/state/workbench.h"

#include <QWidget>

class QLabel;
class QLineEdit;
class QMenu;
class QVBoxLayout;

namespace rdmascope {

class VaryPanel : public QWidget {
    Q_OBJECT
public:
    explicit VaryPanel(Workbench& bench);

    Result<void> commit(); // what was typed without Enter

private:
    Result<void> apply(const PlanEdit& change);
    void fillMenu(QMenu& menu);
    void showVaried();
    void addRow(const QString& text, const PlanEdit& remove);

    Workbench& m_bench;
    QVBoxLayout* m_rows;
    QLineEdit* m_entry;
    QLabel* m_problem;
};

} // namespace rdmascope
