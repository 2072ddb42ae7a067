#include "agents/measure/payload.h"

#include "core/base/failure.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

// Never zero, so a cleared buffer never passes.
std::byte payloadByte(std::size_t place, std::uint32_t number) {
    const std::uint32_t mixed = (number + 1) * 0x9e3779b1U + static_cast<std::uint32_t>(place) * 0x85ebca6bU;
    return static_cast<std::byte>(std::max(mixed >> 24U, 1U));
}

} // namespace

void fillPayload(std::span<std::byte> payload, std::uint32_t number) {
    for (std::size_t i = 0; i < payload.size(); ++i) payload[i] = payloadByte(i, number);
}

void checkPayload(std::span<const std::byte> payload, std::uint32_t number) {
    for (std::size_t i = 0; i < payload.size(); ++i)
        if (payload[i] != payloadByte(i, number))
            throw Error(Failure{
                .kind = FailureKind::Corruption,
                .cause = fmt::format("Byte {} of a message of {} arrived as {:#04x} and was sent as {:#04x}.",
                                     i, formatBytes({payload.size()}), static_cast<unsigned>(payload[i]),
                                     static_cast<unsigned>(payloadByte(i, number))),
                .nextStep = "Data is being damaged on this path: check its cables, adapters and memory.",
                .bytes = Bytes{payload.size()}});
}

} // namespace rdmascope
