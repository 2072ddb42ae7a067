// Payloads in which every byte depends on its place and on the message's number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace rdmascope {

void fillPayload(std::span<std::byte> payload, std::uint32_t number);

// Throws Error, naming the first wrong byte.
void checkPayload(std::span<const std::byte> payload, std::uint32_t number);

} // namespace rdmascope
