#include "app/gui/theme/banner.h"

#include "app/gui/theme/advice.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QToolButton>

namespace rdmascope {

QColor colourOf(Tone tone) {
    const auto& theme = colours();
    return std::array{theme.error, theme.warning, theme.accent, theme.good}.at(
        static_cast<std::size_t>(tone));
}

void paintBadge(QPainter& painter, const QRectF& square, Tone tone) {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(square.topLeft());
    painter.scale(square.width() / 16, square.height() / 16);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colourOf(tone));
    if (tone == Tone::Warning)
        painter.drawPolygon(QPolygonF({{8, 0.5}, {16, 15}, {0, 15}}));
    else
        painter.drawEllipse(QRectF(0.5, 0.5, 15, 15));
    painter.setPen(QPen(colours().canvas, 1.8, Qt::SolidLine, Qt::RoundCap));
    const std::array<QList<QLineF>, 4> strokes{{{{5.3, 5.3, 10.7, 10.7}, {10.7, 5.3, 5.3, 10.7}},
                                                {{8, 6, 8, 9.6}, {8, 12.4, 8, 12.5}},
                                                {{8, 7.5, 8, 11.7}, {8, 4.5, 8, 4.6}},
                                                {{4.6, 8.3, 7, 10.7}, {7, 10.7, 11.4, 5.6}}}};
    painter.drawLines(strokes.at(static_cast<std::size_t>(tone)));
    painter.restore();
}

Banner::Banner(QWidget* parent)
    : QFrame(parent), m_text(paragraph()), m_listing(new QVBoxLayout), m_buttons(new QHBoxLayout) {
    auto* close = new QToolButton;
    close->setText("×");
    close->setAutoRaise(true);
    close->setAccessibleName("Dismiss the message");
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    m_close = close;

    auto* words = new QVBoxLayout;
    words->addWidget(m_text);
    words->addLayout(m_listing);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(34, 6, 6, 6);
    row->addLayout(words, 1);
    row->addLayout(m_buttons);
    row->addWidget(close);
    setAccessibleName("Message");
    hide();
}

void Banner::say(Tone tone, const QString& text) {
    clearLayout(*m_buttons);
    clearLayout(*m_listing);
    m_tone = tone;
    m_text->setText(inWindowWords(text));
    setAccessibleDescription(m_text->text());
    show();
    update();
}

void Banner::say(const Failure& failure) {
    say(Tone::Error, qt(failure.message()));
}

void Banner::addButton(const QString& caption, std::function<void()> pressed) {
    auto* button = new QPushButton(plainCaption(caption));
    connect(button, &QPushButton::clicked, this, [this, pressed = std::move(pressed)] {
        hide();
        pressed();
    });
    m_buttons->addWidget(button);
}

void Banner::addListing(const QString& text) {
    auto* listing = new QPlainTextEdit(text);
    listing->setReadOnly(true);
    listing->setAccessibleName(m_text->text());
    listing->setTabChangesFocus(true);
    const auto lines = std::min<qsizetype>(text.count('\n') + text.size() / 80 + 1, 8);
    listing->setFixedHeight(static_cast<int>(lines) * fontMetrics().lineSpacing() + 14);
    m_listing->addWidget(listing);
}

void Banner::setClosable(bool closable) {
    m_close->setVisible(closable);
}

QString Banner::text() const {
    return m_text->text();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(colours().tint(colourOf(m_tone), 0.5));
    painter.setBrush(colours().tint(colourOf(m_tone), 0.12));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    paintBadge(painter, QRectF(10, height() / 2.0 - 8, 16, 16), m_tone);
}

} // namespace rdmascope
