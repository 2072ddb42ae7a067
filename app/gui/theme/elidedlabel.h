// One line of plain text that gives way when room is short, and then shows all of itself as a tool tip.
#pragma once

#include <QLabel>

namespace rdmascope {

// The text without as many of its last sentences and clauses as it takes to fit. Only the first is cut short.
QString shortenedToFit(QString text, const QFont& font, double width);

class ElidedLabel : public QLabel {
public:
    explicit ElidedLabel(const char* look = "");

    QSize minimumSizeHint() const override { return {1, fontMetrics().height()}; }

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
};

} // namespace rdmascope
