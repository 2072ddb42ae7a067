// Latency against the load or the rate of probes, as a table.
#pragma once

#include "core/analysis/settingcurve.h"
#include "core/report/document.h"

namespace rdmascope {

block::Table trafficTable(const Run& run, const SettingCurve& curve, RateUnit unit);

} // namespace rdmascope
