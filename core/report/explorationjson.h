// The parts of a run's JSON on slow samples, fits and curves against settings.
#pragma once

#include "core/model/json.h"
#include "core/model/run.h"

namespace rdmascope {

void addSlowSamplesAndFit(Json& json, const Series& series);
void addCurveReadings(Json& json, const Run& run);

} // namespace rdmascope
