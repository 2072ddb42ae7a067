#include "core/launch/ssh/digest.h"

#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <array>

namespace rdmascope {
namespace {

using Sha1 = std::array<unsigned char, 20>;

std::string base64(const Sha1& bytes) {
    std::array<unsigned char, 32> text{};
    const int length = EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size()));
    return {text.begin(), text.begin() + length};
}

} // namespace

std::string hashedHostName(std::string_view name) {
    Sha1 salt{};
    Sha1 hash{};
    RAND_bytes(salt.data(), static_cast<int>(salt.size()));
    HMAC(EVP_sha1(), salt.data(), static_cast<int>(salt.size()),
         reinterpret_cast<const unsigned char*>(name.data()), name.size(), hash.data(), nullptr);
    return fmt::format("|1|{}|{}", base64(salt), base64(hash));
}

} // namespace rdmascope
