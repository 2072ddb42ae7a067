#include "app/gui/theme/elidedlabel.h"

#include "app/gui/theme/plaintext.h"

#include <QEvent>
#include <QPainter>

namespace rdmascope {

ElidedLabel::ElidedLabel(const char* look) {
    setTextFormat(Qt::PlainText);
    setProperty("role", look);
}

bool ElidedLabel::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip)
        setToolTip(sizeHint().width() > width() ? plainToolTip(text()) : QString());
    return QLabel::event(event);
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    const bool fits = sizeHint().width() <= width();
    painter.drawText(rect(), static_cast<int>(alignment()),
                     fits ? text() : fontMetrics().elidedText(text(), Qt::ElideRight, width()));
}

} // namespace rdmascope
