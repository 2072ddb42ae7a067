// The latency loops: a ping-pong of sends or writes, or one read or atomic at a time.
#pragma once

#include "agents/measure/pollinggaplog.h"
#include "agents/measure/stopwatch.h"
#include "agents/verbs/control.h"

namespace rdmascope {

class LatencyLoop {
public:
    enum class Arrival { Completion, Number, LastByte };

    LatencyLoop(Endpoint& endpoint, Control& control, const Clock& clock, Definition definition);

    Batch lead(const BatchRequest& request);
    Batch probe(const BatchRequest& request, const Schedule& schedule);
    Stopwatch& stopwatch() { return m_stopwatch; }
    PollingGapLog& gapLog() { return m_gaps; }

    // Says that it is ready, plays its part, and returns the next request.
    BatchRequest follow(const BatchRequest& request);

private:
    template <Arrival By>
    struct ProbeLink;

    static Arrival arrivalOf(const VerbsOptions& options);
    void prepare(Bytes bytes);
    void announceSize(const BatchRequest& request);
    void send();
    void reapSends();
    void catchUp();
    template <Arrival By>
    bool arrived();
    template <Arrival By>
    Batch pingPong(const BatchRequest& request);
    template <Arrival By>
    BatchRequest echo();
    Batch fetch(const BatchRequest& request);

    Endpoint& m_endpoint;
    const VerbsOptions& m_options;
    Control& m_control;
    IdleMeter m_idle;
    Stopwatch m_stopwatch;
    PollingGapLog m_gaps;
    Arrival m_arrival;
    SendQueue m_sender;
    ibv_sge m_segment{};
    ibv_send_wr m_workRequest{};
    unsigned m_flags = 0;
    std::span<std::byte> m_outgoing;
    std::span<std::byte> m_incoming;
    std::uint32_t m_number = 0; // of the trip in progress
    std::uint32_t m_heard = 0;  // the number that the last message carried
    std::uint64_t m_posted = 0;
    std::uint64_t m_completed = 0;
    std::uint32_t m_receivesOwed = 0;
};

} // namespace rdmascope
