// One line of plain text that gives way when room is short, and then shows all of itself as a tool tip.
#pragma once

#include <QLabel>

namespace rdmascope {

class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* look = "");

    QSize minimumSizeHint() const override { return {1, fontMetrics().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace rdmascope
