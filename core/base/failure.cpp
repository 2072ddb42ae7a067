#include "core/base/failure.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace rdmascope {

std::string Failure::message() const {
    return fmt::format("{}{}{}{}{}", node, node.empty() ? "" : ": ", cause, nextStep.empty() ? "" : " ",
                       nextStep);
}

tl::unexpected<Failure> fail(FailureKind kind, std::string cause, std::string nextStep) {
    return tl::unexpected<Failure>(
        {.kind = kind, .cause = std::move(cause), .nextStep = std::move(nextStep)});
}

Failure systemFailure(std::string_view action, std::string call) {
    const int code = errno;
    return {.cause = fmt::format("Cannot {}: {}.", action, std::generic_category().message(code)),
            .call = std::move(call),
            .code = code};
}

} // namespace rdmascope
