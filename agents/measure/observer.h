// A thread beside the measuring one, on another CPU, which reports the end's activity and gaps.
#pragma once

#include "agents/measure/activitymeter.h"
#include "agents/measure/channel.h"
#include "agents/measure/clock.h"
#include "agents/measure/exchange.h"

#include <condition_variable>
#include <thread>

namespace rdmascope {

class Observer {
public:
    // Make it on the measuring thread, before anything is timed.
    Observer(const Measure& task, Exchange& exchange, const Clock& clock, Channel& channel);
    ~Observer(); // reports the rest, also after a failure
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;

private:
    void run(const std::stop_token& stop);
    Nanoseconds collectStalls(); // and gives the longest
    void report();

    Exchange& m_exchange;
    const Clock& m_clock;
    Channel& m_channel;
    Seconds m_quietInterval;
    ActivityMeter m_meter;
    Tick m_start;
    Seconds m_reportedAt{};
    ActivityReport m_report;
    std::jthread m_thread;
};

} // namespace rdmascope
