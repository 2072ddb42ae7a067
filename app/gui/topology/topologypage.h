// A diagram under a row of controls, with a line for what went wrong.
#pragma once

#include "app/gui/topology/diagramview.h"

class QHBoxLayout;
class QLabel;
class QToolButton;

namespace rdmascope {

class TopologyPage : public QWidget {
    Q_OBJECT

public:
    DiagramView* view() const { return m_view; }
    void showProblem(const QString& text); // empty to hide it

protected:
    explicit TopologyPage(QWidget* parent);

    void addControl(QWidget* control);
    QToolButton* addButton(const QString& text, const QString& name);
    void setHint(const QString& text);

    // The file's text, or nothing once the problem has been shown.
    std::optional<std::string> readOrComplain(const QString& file);

private:
    DiagramView* m_view;
    QHBoxLayout* m_controls;
    QLabel* m_hint;
    QLabel* m_problem;
};

} // namespace rdmascope
