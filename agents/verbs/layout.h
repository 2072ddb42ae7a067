// Where a stream's messages lie in its buffers. An adapter serialises access to one cache line, so as in
// perftest each queue pair has a region of its own, and small messages take turns in a page.
#pragma once

#include "agents/measure/placement.h"

#include <algorithm>

namespace rdmascope {

inline constexpr std::size_t cacheLine = 64;
inline constexpr std::size_t pageSize = 4096;

class MessageLayout {
public:
    // What a buffer needs beyond its largest message. It has to be locked, so large messages share regions.
    static std::size_t roomFor(std::size_t largest, std::uint32_t queuePairs) {
        constexpr std::size_t largestOwnRegion = 64U << 10U, mostRoom = 1U << 20U;
        const auto region = std::min(roundedUp(largest, pageSize), largestOwnRegion);
        return std::min((queuePairs - 1) * region, mostRoom) + pageSize;
    }

    MessageLayout() = default;
    MessageLayout(std::size_t room, std::size_t bytes)
        : m_stride(roundedUp(bytes, cacheLine)),
          m_region(roundedUp(bytes, pageSize)),
          m_places(static_cast<std::uint32_t>(m_region / m_stride)),
          m_regions(static_cast<std::uint32_t>((room - pageSize) / m_region + 1)) {}

    std::uint32_t places() const { return m_places; } // of one queue pair

    // Less than the room.
    std::size_t offsetOf(std::uint32_t pair, std::uint32_t turn) const {
        return pair % m_regions * m_region + turn % m_places * m_stride;
    }

private:
    std::size_t m_stride = 0;
    std::size_t m_region = 0;
    std::uint32_t m_places = 1;
    std::uint32_t m_regions = 1;
};

} // namespace rdmascope
