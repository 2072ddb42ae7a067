#include "app/gui/theme/elidedlabel.h"

#include "app/gui/theme/plaintext.h"

#include <QEvent>
#include <QPainter>

namespace rdmascope {

QString shortenedToFit(QString text, const QFont& font, double width) {
    const QFontMetricsF metrics(font);
    auto shown = text;
    while (metrics.horizontalAdvance(shown) > width) {
        const auto sentenceEnd = text.lastIndexOf(". ");
        const auto end = sentenceEnd >= 0 ? sentenceEnd + 1 : text.lastIndexOf(", ");
        if (end < 0) return metrics.elidedText(shown, Qt::ElideRight, width);
        text.truncate(end);
        shown = text + " …";
    }
    return shown;
}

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
                     fits ? text() : shortenedToFit(text(), font(), width()));
}

} // namespace rdmascope
