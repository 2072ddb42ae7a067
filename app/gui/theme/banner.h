// An inline message, with buttons for what can be done about it. Hidden until it has something to say.
#pragma once

#include "core/base/failure.h"

#include <QFrame>

#include <functional>

class QHBoxLayout;
class QLabel;
class QVBoxLayout;

namespace rdmascope {

enum class Tone { Error, Warning, Info, Good };

QColor colourOf(Tone tone);

// A badge whose shape, and not only its colour, tells the tone.
void paintBadge(QPainter& painter, const QRectF& square, Tone tone);

class Banner : public QFrame {
    Q_OBJECT
public:
    explicit Banner(QWidget* parent = nullptr);

    // Each replaces the message and removes the buttons.
    void say(Tone tone, const QString& text);
    void say(const Failure& failure);

    // Pressing it also hides the banner.
    void addButton(const QString& caption, std::function<void()> pressed);
    void addListing(const QString& text); // of any length, below the message
    void setClosable(bool closable);
    QString text() const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Tone m_tone = Tone::Info;
    QLabel* m_text;
    QVBoxLayout* m_listing;
    QHBoxLayout* m_buttons;
    QWidget* m_close;
};

} // namespace rdmascope
