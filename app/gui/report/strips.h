// A report's blocks, cut into the horizontal strips between which a page may break.
#pragma once

#include "core/report/document.h"

#include <QFont>

class QPainter;

namespace rdmascope {

struct Strip {
    double height = 0;
    std::function<void(QPainter& painter)>
        paint; // from (0, 0); none for a gap, which a page does not start with
    bool keepWithNext = false;
    std::shared_ptr<const Strip> header; // of its table, to repeat on a new page
};

// No strip is higher than `mostHeight`.
std::vector<Strip> stripsOf(const Report& report, double width, double mostHeight);

// Scales alike on screen and on paper.
QFont reportFont(int pixels, bool bold = false);

} // namespace rdmascope
