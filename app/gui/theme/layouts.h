// Small helpers for laying out widgets.
#pragma once

#include <QBoxLayout>

class QScrollArea;
class QToolButton;

namespace rdmascope {

// Removes its widgets. They are deleted later, since one of them may be what was just clicked.
void clearLayout(QLayout& layout);

// Scrolls up and down only, and has no frame.
QScrollArea* scrolling(QWidget* content);

// A heading with an arrow, which is checked while what it heads is open.
QToolButton* makeDisclosure(const QString& title);

// The "…" beside a field.
QToolButton* makeMoreButton(const QString& name);

// For a widget in a tab, which stands on the canvas.
void fillWithCanvas(QWidget& widget);

} // namespace rdmascope
