#include "app/gui/theme/headlinelabel.h"

#include "app/gui/theme/advice.h"
#include "app/gui/theme/elidedlabel.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"

#include <QPainter>
#include <QTextLayout>

namespace rdmascope {
namespace {

constexpr int headlineLineHeight = 19;
constexpr int roomForBadge = 24;

qsizetype lengthOfFirstLine(const QString& text, const QFont& font, double width) {
    QTextLayout layout(text, font);
    layout.beginLayout();
    auto line = layout.createLine();
    line.setLineWidth(width);
    layout.endLayout();
    return line.textLength();
}

} // namespace

HeadlineLabel::HeadlineLabel() {
    setTextFormat(Qt::PlainText);
    setFixedHeight(2 * headlineLineHeight);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void HeadlineLabel::setHeadline(const HeadlineText& headline) {
    m_headline = {headline.tone, inWindowWords(headline.lead).simplified(),
                  inWindowWords(headline.details).simplified()};
    setText(m_headline.lead);
    setAccessibleDescription(m_headline.details);
    setToolTip(plainToolTip((m_headline.lead + "\n\n" + m_headline.details).trimmed()));
    update();
}

void HeadlineLabel::paintEvent(QPaintEvent* /*event*/) {
    constexpr int baseline = 14;
    QPainter painter(this);
    paintBadge(painter, QRectF(0, 1, 16, 16), m_headline.tone);
    const auto bold = drawingFont(14, true);
    const double room = width() - roomForBadge;
    const auto firstLength = lengthOfFirstLine(m_headline.lead, bold, room);
    const auto rest = shortenedToFit(m_headline.lead.mid(firstLength), bold, room);
    painter.setFont(bold);
    painter.setPen(colours().text);
    painter.drawText(roomForBadge, baseline, m_headline.lead.left(firstLength));
    painter.drawText(roomForBadge, baseline + headlineLineHeight, rest);

    const double taken = rest.isEmpty() ? 0 : QFontMetricsF(bold).horizontalAdvance(rest) + 8;
    painter.setFont(drawingFont(12));
    painter.setPen(colours().muted);
    painter.drawText(QPointF(roomForBadge + taken, baseline + headlineLineHeight),
                     shortenedToFit(m_headline.details, painter.font(), room - taken));
}

} // namespace rdmascope
