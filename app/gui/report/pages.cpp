#include "app/gui/report/pages.h"

#include "app/gui/report/strips.h"
#include "app/gui/theme/plaintext.h"

#include <QPainter>

namespace rdmascope {
namespace {

constexpr QSizeF pageSize{793, 1122};
constexpr QRectF pageBody{52, 52, 689, 1006};

// Of the strips from this one on that should share a page.
double heightKeptTogether(const std::vector<Strip>& strips, std::size_t index) {
    double height = strips[index].height;
    while (strips[index].keepWithNext && ++index < strips.size() && height <= pageBody.height())
        height += strips[index].height;
    return height;
}

std::vector<std::vector<Strip>> paginate(const std::vector<Strip>& strips) {
    std::vector<std::vector<Strip>> pages(1);
    double used = 0;
    for (std::size_t index = 0; index < strips.size(); ++index) {
        const auto& strip = strips[index];
        const double together =
            index != 0 && strips[index - 1].keepWithNext ? strip.height : heightKeptTogether(strips, index);
        const double needed =
            together > pageBody.height() ? std::max(strip.height, pageBody.height() / 4) : together;
        if (strip.paint && used > 0 && used + needed > pageBody.height()) {
            pages.emplace_back();
            used = 0;
            if (strip.header) used = pages.back().emplace_back(*strip.header).height;
        }
        used += pages.back().emplace_back(strip).height;
    }
    return pages;
}

void paintFooter(QPainter& painter, const QString& title, const QString& number) {
    const QRectF footer(pageBody.left(), pageBody.bottom() + 16, pageBody.width(), 16);
    painter.setFont(reportFont(9));
    painter.setPen(lightColours().muted);
    painter.drawText(footer, Qt::AlignLeft,
                     QFontMetricsF(reportFont(9)).elidedText(title, Qt::ElideRight, footer.width() - 100));
    painter.drawText(footer, Qt::AlignRight, number);
}

} // namespace

std::vector<Picture> pagesOf(const Report& report) {
    auto pages = paginate(stripsOf(report, pageBody.width(), pageBody.height()));
    std::vector<Picture> pictures;
    pictures.reserve(pages.size());
    for (auto& page : pages) {
        const auto number = QString("Page %1 of %2").arg(pictures.size() + 1).arg(pages.size());
        pictures.push_back(
            {number, pageSize,
             [strips = std::move(page), title = qt(report.title).simplified(), number](QPainter& painter) {
                 painter.fillRect(QRectF({}, pageSize), Qt::white);
                 auto place = pageBody.topLeft();
                 for (const auto& strip : strips) {
                     painter.save();
                     painter.translate(place);
                     if (strip.paint) strip.paint(painter);
                     painter.restore();
                     place.ry() += strip.height;
                 }
                 paintFooter(painter, title, number);
             }});
    }
    return pictures;
}

} // namespace rdmascope
