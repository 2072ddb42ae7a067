// Measuring series: one after another on one launch, or several at the same moment.
#pragma once

#include "core/engine/session.h"

namespace rdmascope {

struct Round {
    int number = 0;
    int count = 1;
    bool brief = false; // one of many pairs
};

// Each measures one round of its series, and ends those that fail or have had their last round.
Task<> measureInTurn(Session& session, std::vector<std::size_t> series, Round round);
Task<> measureIncast(Session& session, std::vector<std::size_t> series, Round round);
Task<> measureUnderLoad(Session& session, std::size_t latency, std::size_t load, Round round);

} // namespace rdmascope
