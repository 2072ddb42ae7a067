#include "app/gui/theme/layouts.h"

#include <QScrollArea>
#include <QToolButton>

namespace rdmascope {

void clearLayout(QLayout& layout) {
    while (auto* item = layout.takeAt(0)) {
        if (auto* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();
        }
        delete item;
    }
}

QScrollArea* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setWidget(content);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    area->setFocusPolicy(Qt::NoFocus);
    return area;
}

QToolButton* makeDisclosure(const QString& title) {
    auto* button = new QToolButton;
    button->setProperty("role", "disclosure");
    button->setAccessibleName(title);
    button->setCheckable(true);
    const auto showState = [button, title](bool open) { button->setText((open ? "▾ " : "▸ ") + title); };
    QObject::connect(button, &QToolButton::toggled, button, showState);
    showState(false);
    return button;
}

QToolButton* makeMoreButton(const QString& name) {
    auto* button = new QToolButton;
    button->setText("…");
    button->setAccessibleName(name);
    button->setToolTip(name);
    return button;
}

void fillWithCanvas(QWidget& widget) {
    widget.setBackgroundRole(QPalette::Base);
    widget.setAutoFillBackground(true);
}

} // namespace rdmascope
