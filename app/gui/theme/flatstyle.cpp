#include "app/gui/theme/flatstyle.h"

#include "app/gui/theme/theme.h"

#include <QPainter>
#include <QStyleOption>

namespace rdmascope {
namespace {

void paintRoundBox(QPainter& painter, const QRect& box, const QBrush& fill, const QColor& outline) {
    painter.setPen(outline);
    painter.setBrush(fill);
    painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
}

void paintButtonPanel(QPainter& painter, const QStyleOption& option) {
    const auto& theme = colours();
    const bool enabled = option.state.testFlag(QStyle::State_Enabled);
    const bool down = option.state.testAnyFlags(QStyle::State_Sunken | QStyle::State_On);
    const bool focused = option.state.testFlags(QStyle::State_HasFocus | QStyle::State_KeyboardFocusChange);
    const auto* button = qstyleoption_cast<const QStyleOptionButton*>(&option);
    const bool usual = enabled && button && button->features.testFlag(QStyleOptionButton::DefaultButton);
    auto fill = option.palette.button().color();
    if (!enabled)
        fill = theme.window;
    else if (down)
        fill = theme.tint(theme.accent, 0.22);
    else if (option.state.testFlag(QStyle::State_MouseOver))
        fill = theme.tint(theme.accent, 0.1);
    paintRoundBox(painter, option.rect, fill, focused || usual ? theme.accent : theme.border);
}

void paintTickBox(QPainter& painter, const QStyleOption& option) {
    const auto& theme = colours();
    const bool ticked = option.state.testFlag(QStyle::State_On);
    const bool lit = option.state.testAnyFlags(QStyle::State_HasFocus | QStyle::State_MouseOver);
    const auto restingBorder = ticked ? theme.accent : theme.tint(theme.muted, 0.8);
    paintRoundBox(painter, option.rect, ticked ? theme.accent : theme.canvas,
                  lit ? theme.text : restingBorder);
    if (!ticked) return;
    painter.translate(QRectF(option.rect).center());
    painter.setPen(QPen(theme.canvas, 1.8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.drawPolyline(QPolygonF({{-3.3, 0.2}, {-1, 2.6}, {3.4, -2.6}}));
}

} // namespace

int FlatStyle::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                         QStyleHintReturn* data) const {
    return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0
                                                       : QProxyStyle::styleHint(hint, option, widget, data);
}

void FlatStyle::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                              const QWidget* widget) const {
    const bool flat = element == PE_PanelButtonCommand || element == PE_FrameLineEdit ||
                      element == PE_Frame || element == PE_IndicatorCheckBox ||
                      element == PE_IndicatorItemViewItemCheck;
    if (!flat) return QProxyStyle::drawPrimitive(element, option, painter, widget);
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    if (element == PE_PanelButtonCommand)
        paintButtonPanel(*painter, *option);
    else if (element == PE_FrameLineEdit || element == PE_Frame)
        paintRoundBox(*painter, option->rect, Qt::NoBrush,
                      option->state.testFlag(State_HasFocus) ? colours().accent : colours().border);
    else
        paintTickBox(*painter, *option);
    painter->restore();
}

} // namespace rdmascope
