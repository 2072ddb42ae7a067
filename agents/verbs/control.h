// Orders, acknowledgements and credits, over the control queue pair.
#pragma once

#include "agents/measure/exchange.h"
#include "agents/measure/patience.h"
#include "agents/verbs/endpoint.h"

namespace rdmascope {

struct Note {
    enum class Kind : std::uint32_t { Order, Ready, Credit, Done };

    Kind kind = Kind::Order;
    std::uint32_t reached = 0; // Credit: one past the highest message seen in this batch
    std::uint32_t arrived = 0; // Credit, Done: how many of the batch arrived
    Order order;
    Seconds waited{}; // Done: for messages that never came
};

static_assert(sizeof(Note) <= controlSlotSize);

class Control {
public:
    Control(Endpoint& endpoint, const Clock& clock, Seconds timeout);

    void send(const Note& note);
    std::optional<Note> poll();

    // The leader's: sends the order, and waits until the follower is ready for it.
    void announce(const Order& order);

    // The follower's: sleeps until the next order.
    Order awaitOrder();

    // The leader's: tells patience() how much may be on its way.
    void expect(const Order& order);
    Patience patience() const { return {m_clock, m_timeout, m_endpoint.options.sleeps, m_movement}; }

private:
    void reap();
    void expectNote(std::uint32_t slot);

    Endpoint& m_endpoint;
    const Clock& m_clock;
    Seconds m_timeout;
    Movement m_movement;
    std::uint32_t m_sent = 0;
    std::uint32_t m_completed = 0;
    std::uint32_t m_received = 0;
    std::uint32_t m_taken = 0;
};

} // namespace rdmascope
