// A headline in bold and its details after it, in two lines whose height never changes.
#pragma once

#include "app/gui/theme/banner.h"

#include <QLabel>

namespace rdmascope {

struct HeadlineText {
    Tone tone = Tone::Info;
    QString lead;
    QString details;
};

// Its text() is the lead. What does not fit is in its tool tip.
class HeadlineLabel : public QLabel {
public:
    HeadlineLabel();

    void setHeadline(const HeadlineText& headline);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    HeadlineText m_headline;
};

} // namespace rdmascope
