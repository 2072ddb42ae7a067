// Where the user's own files are.
#pragma once

#include <filesystem>

namespace rdmascope {

// OpenSSH takes the home folder from the password database, whatever $HOME says.
std::filesystem::path sshHome();
std::string localUser();

// The file of a saved group. Throws Error unless the name is a plain one.
std::filesystem::path groupFile(std::string_view name);
std::filesystem::path groupFolder();

// The variable's value, or "".
std::string environmentValue(const char* name);

} // namespace rdmascope
