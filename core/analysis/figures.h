// The one figure that stands for a series, and the series that it is held against.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// The median, or what there is in its place: another tool's mean, or that of too few samples.
std::optional<Nanoseconds> typicalLatency(const Point& point);

// Of a latency series the smallest size, and of a bandwidth series the fastest. Null where there is no
// figure.
const Point* leadingPoint(const Series& series);

bool isIncast(const Run& run, const Step& step);

// Those that send to the same node at the same time, this one among them.
std::vector<const Series*> incastSenders(const Run& run, const Series& series);
Rate totalRate(const std::vector<const Series*>& senders, Bytes size);

// The same measurement without the load; null unless the series is under load.
const Series* idleTwin(const Run& run, const Series& series);

// The same for a series and its retest or twin.
std::string pairKey(const Step& step);

std::string formatShare(double fraction); // "97%"

} // namespace rdmascope
