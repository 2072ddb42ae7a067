// What is left to measure of a series, by what it has. Pure, so it serves a first start, a new connection and
// a resumed run alike.
#pragma once

#include "core/model/run.h"
#include "core/wire/message.h"

namespace rdmascope {

struct Round {
    int number = 0;
    int count = 1;
    bool brief = false; // one of many pairs
};

// Nothing if the series is done with that round.
std::optional<RoundSpec> remainingOf(const Series& series, Round round);

// The timed part of that round, at one size or at all.
Seconds timeMeasured(const Point& point, Round round);
Seconds timeMeasured(const Series& series, Round round);

// How many samples a figure lacks by the end of that round. None where --time or --iters was chosen.
std::uint64_t samplesMissing(const Step& step, const Point& point, Round round);
// More of the headline size, if it lacks samples.
std::optional<std::pair<Bytes, RoundSpec>> topUpOf(const Series& series, Round round);

double shareDone(const Series& series); // from 0 to 1

} // namespace rdmascope
