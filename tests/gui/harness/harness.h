// What the window's tests share.
#pragma once

#include "tests/support/lab.h"

#include <QTest>
#include <QWidget>

QT_BEGIN_NAMESPACE
inline void PrintTo(const QString& text, std::ostream* stream) {
    *stream << '"' << text.toStdString() << '"';
}
QT_END_NAMESPACE

namespace rdmascope::test {

// Handles events until the condition holds, or gives false at the limit.
inline bool soon(const std::function<bool()>& condition, Seconds limit = Seconds(30)) {
    return QTest::qWaitFor(condition, static_cast<int>(limit.count() * 1000));
}

// The visible widget that a screen reader would call so; null if there is none.
template <class Widget>
Widget* findNamed(const QWidget& parent, const QString& name) {
    for (auto* widget : parent.findChildren<Widget*>())
        if (widget->isVisible() &&
            (widget->accessibleName() == name || widget->property("text").toString().remove('&') == name))
            return widget;
    return nullptr;
}

// Waits for it. Throws if it does not appear.
template <class Widget>
Widget& named(const QWidget& parent, const QString& name) {
    if (!soon([&] { return findNamed<Widget>(parent, name) != nullptr; }))
        throw std::runtime_error("There is no widget named " + name.toStdString());
    return *findNamed<Widget>(parent, name);
}

} // namespace rdmascope::test
