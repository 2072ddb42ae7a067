// A report as A4 pages, for the PDF and its preview.
#pragma once

#include "app/gui/charts/picture.h"
#include "core/report/document.h"

namespace rdmascope {

// At 96 units to the inch. They keep no reference to the report.
std::vector<Picture> pagesOf(const Report& report);

} // namespace rdmascope
