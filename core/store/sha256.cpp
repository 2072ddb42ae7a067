#include "core/store/sha256.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>

namespace rdmascope {

std::string sha256Hex(std::string_view bytes) {
    std::array<unsigned char, 32> digest{};
    EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr);
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace rdmascope
