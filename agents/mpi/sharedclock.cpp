#include "agents/mpi/sharedclock.h"

#include <algorithm>
#include <array>
#include <bit>

namespace rdmascope {
namespace {

constexpr int askTag = 7;
constexpr int doneTag = 8;
constexpr int fewestPingPongs = 4;
constexpr int mostPingPongs = 24;
constexpr double closeToQuickest = 1.03;
constexpr double mostDrift = 1e-3; // crystals are ten times as good, so more is noise

} // namespace

void SharedClock::synchronize() {
    const auto number = static_cast<unsigned>(m_rank.number);
    m_previous = m_last;
    if (number == 0)
        m_last = {.at = ownTime(m_rank.clock.now())};
    else
        m_last = askParent(static_cast<int>(number - std::bit_floor(number)));
    if (m_first)
        m_drift =
            std::clamp((m_last.value - m_first->value) / (m_last.at - m_first->at), -mostDrift, mostDrift);
    else
        m_first = m_last;
    for (auto step = std::bit_ceil(number + 1); static_cast<int>(number + step) < m_rank.world; step *= 2)
        answerChild(static_cast<int>(number + step));
}

// The parent read its clock after our request left and before its answer came. That bounds the offset from
// both sides, and the middle is exact if nothing held either message up. Whatever the round trip took beyond
// the quickest one so far may have been spent in one direction alone.
SharedClock::Offset SharedClock::askParent(int parent) {
    auto least = Nanoseconds::min();
    auto most = Nanoseconds::max();
    std::array<double, 2> answer{}; // the parent's now(), and its error
    MPI_Recv(nullptr, 0, MPI_DOUBLE, parent, askTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // our turn
    const auto start = ownTime(m_rank.clock.now());
    for (int count = 0; count < mostPingPongs; ++count) {
        if (count >= fewestPingPongs && m_first && most - least <= m_quickestRoundTrip * closeToQuickest)
            break;
        const auto sent = ownTime(m_rank.clock.now());
        MPI_Send(answer.data(), 2, MPI_DOUBLE, parent, askTag, MPI_COMM_WORLD);
        MPI_Recv(answer.data(), 2, MPI_DOUBLE, parent, askTag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        least = std::max(least, Nanoseconds(answer[0]) - ownTime(m_rank.clock.now()));
        most = std::min(most, Nanoseconds(answer[0]) - sent);
        m_rank.watchdog.progressed();
    }
    MPI_Send(nullptr, 0, MPI_DOUBLE, parent, doneTag, MPI_COMM_WORLD);
    const auto roundTrip = most - least;
    m_quickestRoundTrip = std::min(m_quickestRoundTrip, roundTrip);
    return {.at = (start + ownTime(m_rank.clock.now())) / 2,
            .value = (least + most) / 2,
            .error = (roundTrip - m_quickestRoundTrip) / 2 + Nanoseconds(answer[1])};
}

void SharedClock::answerChild(int child) const {
    MPI_Send(nullptr, 0, MPI_DOUBLE, child, askTag, MPI_COMM_WORLD); // its turn
    for (;;) {
        std::array<double, 2> message{};
        MPI_Status status;
        MPI_Recv(message.data(), 2, MPI_DOUBLE, child, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG == doneTag) return;
        message = {now().count(), m_last.error.count()};
        MPI_Send(message.data(), 2, MPI_DOUBLE, child, askTag, MPI_COMM_WORLD);
        m_rank.watchdog.progressed();
    }
}

Nanoseconds SharedClock::now() const {
    const auto own = ownTime(m_rank.clock.now());
    return own + m_last.value + (own - m_last.at) * m_drift;
}

SharedClock::Offset SharedClock::offsetAt(Tick reading) const {
    const auto at = ownTime(reading);
    const double share = (at - m_previous.at) / (m_last.at - m_previous.at);
    return {at, m_previous.value + (m_last.value - m_previous.value) * share,
            m_previous.error + (m_last.error - m_previous.error) * share};
}

Nanoseconds SharedClock::earliest(Tick reading) const {
    const auto offset = offsetAt(reading);
    return offset.at + offset.value - offset.error;
}

Nanoseconds SharedClock::latest(Tick reading) const {
    const auto offset = offsetAt(reading);
    return offset.at + offset.value + offset.error;
}

} // namespace rdmascope
