// The one figure that stands for a series, and the series that it is held against.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

// The median, or what there is in its place: another tool's mean, or that of too few samples.
std::optional<Nanoseconds> typicalLatency(const Point& point);

// Of a latency series the smallest size, and of a bandwidth series the fastest. Null where there is no
// figure.
const Point* leadingPoint(const Series& series);

// The size at which marks and matrices hold a series: for latency its smallest, for bandwidth its largest.
// Nothing where it never got as far as having sizes.
std::optional<Bytes> judgedSize(const Series& series);
const Point* judgedPoint(const Series& series); // null where it stopped short of that size

// "only 5 samples", and the same in brackets to follow a figure. Empty where it has enough.
std::string describeFewSamples(const Point& point);
std::string fewSamplesNote(const Point& point);

// The leading figure by itself, held against no link and no other series: "1.02 µs at 8 B".
std::string leadingFigure(const Series& series, RateUnit unit = RateUnit::Bits);

// "a → b". A collective has no direction: "a, b", or "4 nodes".
std::string describeEnds(std::string_view test, const std::vector<std::string>& nodes);
std::string describeEnds(const Step& step);

// "n02: Its agent ended.", without the next step, for a failure that the run has left behind.
std::string describeCause(const Failure& failure);

bool isIncast(const Run& run, const Step& step);

// Those that sent to the same node at the same time. In format 1, a sender that was resumed sent alone.
std::vector<const Series*> incastSenders(const Run& run, const Series& series);
Rate totalRate(const std::vector<const Series*>& senders, Bytes size);

// The same measurement without the load; null unless the series is under load.
const Series* idleTwin(const Run& run, const Series& series);

// The same for a series and its retest or twin.
std::string pairKey(const Step& step);

std::string formatShare(double fraction); // "97%"

} // namespace rdmascope
