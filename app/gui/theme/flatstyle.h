// Fusion with flat buttons, fields and tick boxes. Fusion's own outlines vanish on a dark palette.
#pragma once

#include <QProxyStyle>

namespace rdmascope {

class FlatStyle : public QProxyStyle {
public:
    FlatStyle() : QProxyStyle("Fusion") {}

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override;
    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override;
};

} // namespace rdmascope
