// Names one series of a run.
#pragma once

#include <cstddef>

namespace rdmascope {

// Its place in Run::series. It serves as an index there, but no other number becomes one by accident.
class SeriesId {
public:
    constexpr SeriesId() = default;
    constexpr explicit SeriesId(std::size_t index) : m_index(index) {}

    constexpr operator std::size_t() const { return m_index; }

private:
    std::size_t m_index = 0;
};

} // namespace rdmascope
