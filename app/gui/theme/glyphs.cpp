#include "app/gui/theme/glyphs.h"

#include "app/gui/theme/theme.h"

#include <QIconEngine>
#include <QPainter>

namespace rdmascope {
namespace {

class DrawnIcon : public QIconEngine {
public:
    using Drawing = std::function<void(QPainter& painter, bool enabled)>; // in a square of 16

    explicit DrawnIcon(Drawing drawing) : m_drawing(std::move(drawing)) {}

    QIconEngine* clone() const override { return new DrawnIcon(m_drawing); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->translate(rect.topLeft());
        painter->scale(rect.width() / 16.0, rect.height() / 16.0);
        m_drawing(*painter, mode != QIcon::Disabled);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

private:
    Drawing m_drawing;
};

} // namespace

QIcon runIcon() {
    return QIcon(new DrawnIcon([](QPainter& painter, bool enabled) {
        painter.setBrush(enabled ? colours().canvas : colours().muted);
        painter.drawPolygon(QPolygonF({{3, 2}, {14, 8}, {3, 14}}));
    }));
}

QIcon stopIcon() {
    return QIcon(new DrawnIcon([](QPainter& painter, bool enabled) {
        painter.setBrush(enabled ? colours().error : colours().border);
        painter.drawRoundedRect(QRectF(2, 2, 12, 12), 2, 2);
    }));
}

QIcon badgeIcon(Tone tone) {
    return QIcon(new DrawnIcon([tone](QPainter& painter, bool) {
        paintBadge(painter, {0, 0, 16, 16}, tone);
    }));
}

} // namespace rdmascope
