// Text for widgets. Qt takes text that looks like HTML for HTML, and "&" for a shortcut; these keep it text.
#pragma once

#include <QString>

#include <string_view>

class QLabel;
class QWidget;

namespace rdmascope {

inline QString qt(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size()));
}

enum class TextRole { Body, Muted, Heading, Title, Error };

QLabel* plainLabel(const QString& text = {}, TextRole role = TextRole::Body, QWidget* parent = nullptr);

// A plain label that wraps, and whose text can be selected.
QLabel* paragraph(const QString& text = {}, TextRole role = TextRole::Body, QWidget* parent = nullptr);

// Chooses one of the theme's looks: "primary" or "link" for a button, "error" for a line edit, or none.
void setLook(QWidget* widget, const char* look);

QString plainToolTip(const QString& text); // wraps, and keeps line breaks
QString plainCaption(QString text);        // for buttons, tabs and menus

} // namespace rdmascope
