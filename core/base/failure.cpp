#include "core/base/failure.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace rdmascope {

std::string Failure::message() const {
    return fmt::format("{}{}{}{}{}", node, node.empty() ? "" : ": ", cause, nextStep.empty() ? "" : " ",
                       nextStep);
}

bool Failure::isOfNodeAccess() const {
    return kind == FailureKind::Connection || kind == FailureKind::Login || kind == FailureKind::Deployment ||
           kind == FailureKind::NodeLost;
}

std::optional<int> Failure::completionStatus() const {
    const bool ofPolling = call.empty() || call == "ibv_poll_cq";
    return isHang() && ofPolling ? code : std::nullopt;
}

std::optional<int> Failure::exitStatus() const {
    return kind == FailureKind::NodeLost ? code : std::nullopt;
}

void refuse(FailureKind kind, const std::string& node, std::string cause, std::string nextStep) {
    throw Error(
        Failure{.kind = kind, .node = node, .cause = std::move(cause), .nextStep = std::move(nextStep)});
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
