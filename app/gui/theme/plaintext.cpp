#include "app/gui/theme/plaintext.h"

#include <QLabel>
#include <QStyle>

#include <array>

namespace rdmascope {

QLabel* plainLabel(const QString& text, TextRole role, QWidget* parent) {
    constexpr std::array looks{"", "muted", "heading", "title", "error"};
    auto* label = new QLabel(parent);
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("role", looks.at(static_cast<std::size_t>(role)));
    return label;
}

QLabel* paragraph(const QString& text, TextRole role, QWidget* parent) {
    auto* label = plainLabel(text, role, parent);
    label->setWordWrap(true);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setMinimumWidth(1); // or one long word would widen the window
    return label;
}

void setLook(QWidget* widget, const char* look) {
    if (widget->property("role").toString() == look) return;
    widget->setProperty("role", look);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

QString plainToolTip(const QString& text) {
    if (text.isEmpty()) return {};
    const QString wrapping = text.size() > 70 ? "pre-wrap" : "pre";
    return "<div style='white-space:" + wrapping + "'>" + text.toHtmlEscaped() + "</div>";
}

QString plainCaption(QString text) {
    return text.replace('&', "&&");
}

} // namespace rdmascope
